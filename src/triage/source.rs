//! Reads a file, an archive or a job's files into outcomes.

use std::io::{self, Read};

use super::Outcome;
use super::hosts::Tap;
use crate::Analyzer;
use crate::input::texts;
use crate::report::{Report, Verdict};
use crate::rules::Rules;

/// An input of a triage.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source {
    /// The file's path, or the job's name.
    pub path: String,
    /// Whether its jobs are known to have passed.
    pub is_passing: bool,
    /// `2026-03-02 14:42:21`, for a log that does not date its failure.
    pub time: Option<String>,
}

fn analyse(rules: &Rules, name: &str, text: &mut dyn Read) -> (Report, Vec<String>, bool) {
    let (mut analyzer, mut tap) = (Analyzer::with_rules(rules, 1), Tap::new(text));
    let _never_fails = analyzer.read(name, &mut tap);
    let is_empty = tap.is_empty();
    (analyzer.finish(), tap.hosts(), is_empty)
}

/// The rank in `rank3.log`, `rank_3/stderr`, or torchrun's `attempt_0/3/stderr.log`.
fn rank_in(path: &str) -> Option<u32> {
    let lower = path.to_ascii_lowercase();
    let number = |text: &str| {
        text.trim_start_matches(['_', '-', '.']).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    };
    let named = ["rank", "task", "worker"].iter().find_map(|word| number(lower.rsplit_once(word)?.1));
    named.or_else(|| lower.rsplit_once("attempt_")?.1.split(['/', '\\']).nth(1)?.parse().ok())
}

impl Source {
    /// An input whose jobs may have failed, and that has no time.
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into(), is_passing: false, time: None }
    }

    /// Gives one outcome for a log, and one for each file of an archive. What cannot be read gives one that says why.
    pub fn read(&self, rules: &Rules, input: impl Read, mut found: impl FnMut(Outcome)) {
        // Only the last text can be the one that a fault cut short.
        let mut last: Option<(Outcome, bool)> = None;
        let (losses, result) = texts(&self.path, input, &mut |name, text| {
            let (report, hosts, is_empty) = analyse(rules, name, text);
            last.replace((Outcome::of(name, self, report, &hosts), is_empty))
                .into_iter()
                .for_each(|it| found(it.0));
        });
        let losses = losses.iter().map(|(name, loss)| (name.as_str(), loss.describe("It")));
        for (name, error) in losses.chain(result.err().map(|error| (self.path.as_str(), error.to_string()))) {
            match last.as_mut().filter(|(outcome, _)| outcome.path == name) {
                Some((outcome, true)) => *outcome = Outcome::unreadable(name, &error),
                Some((outcome, _)) if outcome.failures.is_empty() => outcome.verdict = Ok(Verdict::Unknown),
                Some(_) => {}
                None => found(Outcome::unreadable(name, &error)),
            }
        }
        last.into_iter().for_each(|it| found(it.0));
    }

    /// Reads several files as one job, and names the rank and host that failed first. `open` is called twice for each.
    pub fn read_job<R: Read>(
        &self,
        rules: &Rules,
        files: &[String],
        open: impl Fn(usize) -> io::Result<R>,
        mut found: impl FnMut(Outcome),
    ) {
        let mut readable = Vec::new();
        for (index, name) in files.iter().enumerate() {
            let mut own = Vec::new();
            match open(index) {
                Ok(input) => Self::new(name).read(rules, input, |outcome| own.push(outcome)),
                Err(error) => own.push(Outcome::unreadable(name, &error.to_string())),
            }
            let (read, unread): (Vec<_>, Vec<_>) = own.into_iter().partition(Outcome::is_read);
            unread.into_iter().for_each(&mut found);
            readable.extend(read.into_iter().next().map(|it| {
                let hosts = it.traits.into_iter().filter(|(kind, _)| kind == "host").map(|(_, host)| host);
                (it.first_stamp, index, hosts.collect::<Vec<_>>())
            }));
        }
        if readable.is_empty() {
            return;
        }
        // Of errors that tell as much, the first one read leads.
        readable.sort_by_key(|(stamp, index, _)| (stamp.is_none(), stamp.clone(), *index));
        let mut analyzer = Analyzer::with_rules(rules, 1);
        for (_, index, _) in &readable {
            if let Err(error) = open(*index).and_then(|input| analyzer.read(&files[*index], input)) {
                found(Outcome::unreadable(&files[*index], &error.to_string()));
            }
        }
        let report = analyzer.finish();
        let lead = report.incidents.first().and_then(|it| it.file.clone());
        readable.sort_by_key(|(_, index, _)| lead.as_ref() != Some(&files[*index]));
        let mut hosts: Vec<_> = readable.into_iter().flat_map(|(.., hosts)| hosts).collect();
        let mut seen = std::collections::BTreeSet::new();
        hosts.retain(|it| seen.insert(it.clone()));
        let mut outcome = Outcome::of(&self.path, self, report, &hosts);
        for example in outcome.failures.iter_mut().map(|it| &mut it.example) {
            example.rank =
                example.rank.or_else(|| rank_in(example.file.as_deref()?.trim_start_matches(&self.path)));
        }
        found(outcome);
    }
}
