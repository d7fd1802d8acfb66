//! What a triage keeps of one log. It depends on no other log, so outcomes can be stored and merged in any order.

use serde::{Deserialize, Serialize};

use super::Example;
use crate::report::{Environment, Incident, Report, Verdict};

/// The incidents kept of a log. Later ones count only where the earlier turn out to be noise.
const MOST_FAILURES: usize = 8;

/// The result of one log, for [`super::Fleet::add`]. Its serialised form is part of the store's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub(super) path: String,
    pub(super) verdict: Result<Verdict, String>,
    pub(super) is_passing: bool,
    pub(super) time: Option<String>,
    /// The time of its failure as the log gives it, which orders the files of one job.
    #[serde(skip)]
    pub(super) first_stamp: Option<String>,
    /// As kind and value.
    pub(super) traits: Vec<(String, String)>,
    pub(super) failures: Vec<Failure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub fingerprint: String,
    pub cause: Option<String>,
    pub action: String,
    pub tests: Vec<String>,
    pub example: Example,
}

fn traits(environment: &Environment, hosts: &[String]) -> Vec<(String, String)> {
    let Environment { gpus, driver, toolkit, cudnn, python, packages, .. } = environment;
    let versions = [("driver", driver), ("toolkit", toolkit), ("cudnn", cudnn), ("python", python)];
    let versions = versions.into_iter().filter_map(|(kind, it)| Some((kind, it.as_deref()?)));
    let named = hosts
        .iter()
        .map(|it| ("host", it.as_str()))
        .chain(gpus.iter().map(|it| ("gpu", it.name.trim_start_matches("NVIDIA "))));
    let packages = packages.iter().map(|(name, it)| (name.as_str(), it.version.as_str()));
    named.chain(versions).chain(packages).map(|(kind, value)| (kind.into(), value.into())).collect()
}

impl Failure {
    fn of(path: &str, incident: Incident, hosts: &[String]) -> Self {
        let Incident { file, line, message, fingerprint, action, causes, tests, culprit, .. } = incident;
        let (rank, host) = culprit.map_or((None, None), |it| (Some(it.rank), it.host));
        let host = host.filter(|it| it != "localhost").or_else(|| hosts.first().cloned());
        let (title, confidence, evidence, fix) = Default::default();
        let mut example =
            Example { path: path.into(), file, line, message, title, confidence, evidence, fix, rank, host };
        let cause = causes.into_iter().next().map(|cause| {
            (example.title, example.confidence) = (Some(cause.title), Some(cause.confidence));
            (example.evidence, example.fix) = (cause.evidence, cause.fixes.into_iter().next());
            cause.id
        });
        Self { fingerprint, cause, action, tests, example }
    }
}

impl Outcome {
    /// For an input that cannot be opened.
    pub fn unreadable(path: &str, error: &str) -> Self {
        let (is_passing, time, first_stamp, traits, failures) = Default::default();
        Self {
            path: path.into(),
            verdict: Err(error.into()),
            is_passing,
            time,
            first_stamp,
            traits,
            failures,
        }
    }

    /// The file, `archive/member`, or the job's name.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Whether the input could be read.
    pub fn is_read(&self) -> bool {
        self.verdict.is_ok()
    }

    pub(super) fn of(path: &str, source: &super::Source, report: Report, hosts: &[String]) -> Self {
        let first_stamp = report.incidents.first().and_then(|it| it.time.clone());
        let dated = first_stamp.as_ref().filter(|it| it.len() == "2026-03-02 14:42:21".len());
        let time = dated.or(source.time.as_ref()).cloned();
        let failures: Vec<_> =
            report.incidents.into_iter().take(MOST_FAILURES).map(|it| Failure::of(path, it, hosts)).collect();
        let blamed = failures.first().and_then(|it| it.example.host.clone()).filter(|it| !hosts.contains(it));
        let traits = traits(&report.environment, &[hosts, blamed.as_slice()].concat());
        Self {
            path: path.into(),
            verdict: Ok(report.verdict),
            is_passing: source.is_passing,
            time,
            first_stamp,
            traits,
            failures,
        }
    }
}
