//! The result of an analysis. Serialised, it is the JSON report that `docs/reports.md` describes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Culprit, Location, Run};

/// The version of the JSON reports. Fields may be added without changing it.
pub const SCHEMA: u32 = 1;

/// Everything that logdoc found in a text.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this layout.
    pub schema: u32,
    /// The outcome in one word.
    pub verdict: Verdict,
    /// The failures, the primary one first.
    pub incidents: Vec<Incident>,
    /// Conflicts that have caused no failure yet.
    pub warnings: Vec<Warning>,
    /// Alarming lines of no consequence.
    pub harmless: Vec<Harmless>,
    /// The tests that failed, then passed when they were run again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flaky: Vec<String>,
    /// How far the job got.
    pub run: Run,
    /// The primary incident's environment, or else the whole text's.
    pub environment: Environment,
    /// Sentences about what could not be read or judged.
    pub notes: Vec<String>,
    /// The day on which the database was last brought up to date.
    pub database_date: String,
}

/// The outcome of an analysis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// Something failed.
    Failure,
    /// Nothing failed, but there is a conflict or a flaky test.
    Warning,
    /// The text describes a job or a machine, and shows nothing wrong.
    Healthy,
    /// Nothing in the text was recognised.
    Unknown,
}

/// One failure, however many lines and ranks report it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Incident {
    /// The input that shows it, where there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line of its error, from 1.
    pub line: u64,
    /// That line's text.
    pub message: String,
    /// The same for the same failure in another run, and in a later release of logdoc.
    pub fingerprint: String,
    /// What an operator should do, such as `fix-environment` or `retry`.
    pub action: String,
    /// The likely causes, best first. Empty where no rule explains the error.
    pub causes: Vec<Cause>,
    /// Tempting answers that the facts exclude.
    pub ruled_out: Vec<RuledOut>,
    /// The missing facts that would settle it, most useful first.
    pub questions: Vec<Question>,
    /// The facts that belong to this incident.
    pub environment: Environment,
    /// When it happened, with as much of the date as the log gives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// The user's own frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// The first of `tests`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// The tests that it failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
    /// The command that runs `test` again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reproduce: Option<String>,
    /// The rank at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub culprit: Option<Culprit>,
    /// The ranks that only waited for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub victims: Vec<u32>,
}

/// One explanation of an incident.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cause {
    /// A stable id, such as `arch.gpu-too-new`.
    pub id: String,
    /// A finer distinction within the id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// How often such an answer is right, from 0 to 1.
    pub confidence: f64,
    /// The cause in a few words.
    pub title: String,
    /// The title, then the reasons for it with the log's own values.
    pub summary: String,
    /// The lines that speak for and against it.
    pub evidence: Vec<Evidence>,
    /// Alternative repairs, the least demanding first.
    pub fixes: Vec<Fix>,
    /// The sources of the database rows that it rests on.
    pub sources: Vec<String>,
}

/// A line of the input, and what it shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The input that holds it, where there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Its number, from 1.
    pub line: u64,
    /// Its text, or the telling part.
    pub text: String,
    /// What it shows. May be empty.
    pub note: String,
    /// False where it speaks against the cause.
    pub supports: bool,
}

/// One repair.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fix {
    /// What to do.
    pub summary: String,
    /// Shell commands, in order.
    pub commands: Vec<String>,
    /// A command that shows whether it worked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verify: Option<String>,
    /// What else it may affect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub risk: Option<String>,
    /// Whether it takes an administrator.
    pub needs_root: bool,
    /// In a check: the arguments of `logdoc check` for the repaired set-up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
}

/// A cause that the facts exclude.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RuledOut {
    /// The cause's id.
    pub id: String,
    /// The reason.
    pub why: String,
}

/// A fact that the text lacks.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Question {
    /// Its name. Where it is a fact of the environment, `--assume` takes that name.
    pub fact: String,
    /// The command that prints it.
    pub command: String,
    /// What it would settle.
    pub why: String,
}

/// A conflict, or a program's own warning, that no incident accounts for.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// The id of the cause that it would become.
    pub id: String,
    /// What is wrong.
    pub summary: String,
    /// The lines that show it.
    pub evidence: Vec<Evidence>,
}

/// An alarming line of no consequence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Harmless {
    /// The input that holds it, where there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Its number, from 1.
    pub line: u64,
    /// Why it does not matter.
    pub why: String,
}

/// What the text states about a machine and its software. What it does not state is absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Environment {
    /// Each kind of GPU.
    pub gpus: Vec<Gpu>,
    /// The driver's version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub driver: Option<String>,
    /// The newest CUDA that the driver is made for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub driver_cuda: Option<String>,
    /// The system's CUDA toolkit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toolkit: Option<String>,
    /// The cuDNN in use, or else the system's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cudnn: Option<String>,
    /// Python's version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub python: Option<String>,
    /// `linux`, `windows`, `macos` or `wsl`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub os: Option<String>,
    /// By normalised PyPI name.
    pub packages: BTreeMap<String, Package>,
}

/// A kind of GPU.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Gpu {
    /// As printed.
    pub name: String,
    /// Absent where the name is unknown or ambiguous.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compute_capability: Option<String>,
    /// The capabilities that an ambiguous name can mean.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<String>,
}

/// An installed package.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Package {
    /// As printed.
    pub version: String,
}

impl Gpu {
    pub(crate) fn named(gpu: &crate::compat::Gpu) -> Option<Self> {
        let mut candidates: Vec<_> = gpu.capabilities.iter().map(ToString::to_string).collect();
        let compute_capability = if candidates.len() == 1 { candidates.pop() } else { None };
        Some(Self { name: gpu.name.clone()?, compute_capability, candidates })
    }
}
