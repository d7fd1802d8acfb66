//! The result of a triage. Serialised, it is the JSON report.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::report::{Evidence, Fix, SCHEMA, Verdict};

/// What is failing in a set of jobs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Triage {
    /// The version of the JSON form.
    pub schema: u32,
    /// How many logs there were, readable or not. The files of one job count once.
    pub logs: usize,
    /// How many of them are in a group.
    pub failed: usize,
    /// How many were given as passing, or show a healthy job.
    pub passed: usize,
    /// The problems, largest first.
    pub groups: Vec<Group>,
    /// Hosts, GPUs and versions on which jobs fail more than elsewhere, whatever their errors. The surest first.
    pub suspects: Vec<Standout>,
    /// The failed tests, the most frequent first.
    pub tests: Vec<FailedTest>,
    /// The baseline's groups that no log has any more.
    pub gone: Vec<Gone>,
    /// Errors that were set aside because passing jobs print them too.
    pub noise: Vec<Noise>,
    /// The logs that show neither a failure nor a healthy job.
    pub unclear: Vec<Arc<str>>,
    /// The inputs that could not be read.
    pub unreadable: Vec<Unreadable>,
    /// Every log, in the order of the paths.
    #[serde(skip)]
    pub entries: Vec<Entry>,
}

/// The logs that have one failure.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// The failure's. Two groups share one where the same error has two causes.
    pub fingerprint: String,
    /// The cause's id. Nothing where no rule explains the error.
    pub cause: Option<String>,
    /// The one that most of its logs call for.
    pub action: String,
    /// How many logs it has.
    pub count: usize,
    /// Those logs, in order.
    pub paths: Vec<Arc<str>>,
    /// Whether a baseline was given and lacks it.
    pub new: bool,
    /// How it compares with the baseline, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trend: Option<Trend>,
    /// Its count in the baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<usize>,
    /// The earliest of its logs' times.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_time: Option<Arc<str>>,
    /// The latest of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_time: Option<Arc<str>>,
    /// What its logs have in common that the others lack. The surest first.
    pub common: Vec<Standout>,
    /// One of its logs.
    pub example: Example,
}

/// How a group compares with a baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Trend {
    /// The baseline lacks it.
    New,
    /// It has more logs than it had.
    Grown,
    /// It has no more.
    Known,
}

/// The diagnosis of the log that stands for a group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Example {
    /// The log, or the job whose files were read as one.
    pub path: String,
    /// The job's file that holds the error.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The error's line.
    pub line: u64,
    /// The error.
    pub message: String,
    /// The cause in one line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// How often such an answer is right.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// The lines that show the cause.
    pub evidence: Vec<Evidence>,
    /// The least demanding fix.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
    /// The rank that failed first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank: Option<u32>,
    /// The host that it ran on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
}

/// A value that some logs have far more often than chance allows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Standout {
    /// `host`, `folder`, `gpu`, `driver`, `toolkit`, `cudnn`, `python`, or a package's name.
    pub kind: String,
    /// The host's name, or the version.
    pub value: String,
    /// Of a group's logs, or of the failed ones, how many have it.
    pub count: usize,
    /// How many of those give any value of this kind.
    pub of: usize,
    /// Of the other logs, or of the passing ones, how many have it.
    pub others: usize,
    /// How many of those give any value of this kind.
    pub of_others: usize,
}

/// A test, and the groups of its failures.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FailedTest {
    /// As its runner names it.
    pub name: Arc<str>,
    /// The logs in which it failed.
    pub count: usize,
    /// The groups of those logs, as indices into [`Triage::groups`].
    pub groups: Vec<usize>,
}

/// A group of the baseline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Gone {
    /// The failure's.
    pub fingerprint: String,
    /// Its cause's id.
    pub cause: Option<String>,
    /// Its error.
    pub message: String,
    /// How many logs it had.
    pub was: usize,
}

/// An error that does not make a job fail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Noise {
    /// The error's.
    pub fingerprint: String,
    /// The error.
    pub message: String,
    /// The passing logs that have it.
    pub passing: usize,
    /// The other logs that have it.
    pub others: usize,
}

/// An input, or a part of one, that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unreadable {
    /// The input.
    pub path: Arc<str>,
    /// Why not.
    pub error: String,
}

/// One log.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// The file, `archive/member`, or the job whose files were read as one.
    pub path: Arc<str>,
    /// Its verdict, or why it could not be read.
    pub verdict: Result<Verdict, Box<str>>,
    /// Its group, as an index into [`Triage::groups`].
    pub group: Option<usize>,
    /// Its failure's.
    pub fingerprint: Option<Arc<str>>,
    /// The id of its first cause.
    pub cause: Option<Arc<str>>,
    /// How often such an answer is right.
    pub confidence: Option<f64>,
    /// What to do about it.
    pub action: Option<Arc<str>>,
    /// The error's line.
    pub line: Option<u64>,
    /// `2026-03-02 14:42:21`: the error's time where the log gives its date, else the file's in UTC.
    pub time: Option<Arc<str>>,
    /// The rank that failed first.
    pub rank: Option<u32>,
    /// The host that it ran on.
    pub host: Option<Arc<str>>,
}

impl Entry {
    pub(super) fn to_json(&self) -> serde_json::Value {
        let Self { path, fingerprint, cause, confidence, action, line, time, rank, host, .. } = self;
        let mut object = match &self.verdict {
            Err(error) => return json!({"schema": SCHEMA, "path": path, "error": error}),
            Ok(verdict) => json!({
                "schema": SCHEMA, "path": path, "verdict": verdict, "cause": cause, "confidence": confidence,
                "action": action, "fingerprint": fingerprint,
            }),
        };
        for (key, value) in
            [("line", json!(line)), ("time", json!(time)), ("rank", json!(rank)), ("host", json!(host))]
        {
            if !value.is_null() {
                object[key] = value;
            }
        }
        object
    }
}
