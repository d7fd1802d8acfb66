//! Gathers outcomes in little memory, and groups them. The result does not depend on their order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::Hash;
use std::sync::Arc;

use super::standouts::{Factorials, Tally, Trait};
use super::{Baseline, Entry, Example, FailedTest, Group, Noise, Outcome, Triage, Unreadable};
use crate::redact::masked_text;
use crate::report::{SCHEMA, Verdict};

/// Fewer folders than this are a way of sorting logs, and tell nothing about the jobs.
const LEAST_FOLDERS: usize = 5;

/// A fingerprint and a cause.
type Key = (Arc<str>, Option<Arc<str>>);

struct Failed {
    key: Key,
    action: Arc<str>,
    confidence: Option<f64>,
    line: u64,
    rank: Option<u32>,
    host: Option<Arc<str>>,
    tests: Arc<[Arc<str>]>,
}

struct Log {
    path: Arc<str>,
    verdict: Result<Verdict, Box<str>>,
    is_passing: bool,
    time: Option<Arc<str>>,
    traits: Arc<[Trait]>,
    folder: Trait,
    failures: Vec<Failed>,
}

/// The outcomes of many logs.
#[derive(Default)]
pub struct Fleet {
    logs: Vec<Log>,
    /// From the first path of each kind, preferring a log that may have failed, and one that the error leads.
    examples: BTreeMap<Key, ((bool, usize), Example)>,
    words: HashSet<Arc<str>>,
    trait_sets: HashSet<Arc<[Trait]>>,
    test_sets: HashSet<Arc<[Arc<str>]>>,
}

fn shared<T: Hash + Eq + ?Sized>(known: &mut HashSet<Arc<T>>, new: impl Into<Arc<T>>) -> Arc<T> {
    let new = new.into();
    known.get(&new).cloned().unwrap_or_else(|| {
        known.insert(new.clone());
        new
    })
}

impl Fleet {
    /// A fleet with no log yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes in one log.
    pub fn add(&mut self, outcome: Outcome) {
        let Outcome { path, verdict, is_passing, time, traits, failures, .. } = outcome;
        let mut word = |text: &str| shared(&mut self.words, text);
        let traits: BTreeSet<Trait> = traits.iter().map(|(kind, value)| (word(kind), word(value))).collect();
        let folder =
            (word("folder"), word(&masked_text(path.rsplit_once(['/', '\\']).map_or("", |it| it.0).into())));
        let mut kept = Vec::with_capacity(failures.len());
        for (index, failure) in failures.into_iter().enumerate() {
            let (key, example) =
                ((word(&failure.fingerprint), failure.cause.as_deref().map(&mut word)), failure.example);
            let tests =
                shared(&mut self.test_sets, failure.tests.iter().map(|it| word(it)).collect::<Vec<_>>());
            let Example { confidence, line, rank, .. } = example;
            let (action, host) = (word(&failure.action), example.host.as_deref().map(&mut word));
            let standing = (is_passing, index);
            if self.examples.get(&key).is_none_or(|(other, old)| (standing, &path) < (*other, &old.path)) {
                self.examples.insert(key.clone(), (standing, example));
            }
            kept.push(Failed { key, action, confidence, line, rank, host, tests });
        }
        let traits = shared(&mut self.trait_sets, Vec::from_iter(traits));
        let (verdict, time) = (verdict.map_err(Into::into), time.map(Into::into));
        self.logs.push(Log { path: path.into(), verdict, is_passing, time, traits, folder, failures: kept });
    }

    /// Groups the logs, and compares the groups with an earlier run's.
    pub fn finish(mut self, baseline: Option<&Baseline>) -> Triage {
        self.logs.sort_by(|a, b| {
            (&a.path, !a.is_passing, a.verdict.is_err()).cmp(&(&b.path, !b.is_passing, b.verdict.is_err()))
        });
        self.logs.dedup_by(|a, b| a.path == b.path);
        self.drop_steps();
        self.logs.iter_mut().for_each(|it| it.path = masked_text(it.path.to_string()).into());
        self.examples.values_mut().for_each(|(_, it)| it.path = masked_text(std::mem::take(&mut it.path)));
        let noise = self.drop_noise();
        let mut members = BTreeMap::<&Key, Vec<&Log>>::new();
        for log in &self.logs {
            log.failures.first().into_iter().for_each(|it| members.entry(&it.key).or_default().push(log));
        }
        let mut members = Vec::from_iter(members);
        members.sort_by_key(|(_, logs)| Reverse(logs.len()));

        let has_folders =
            self.logs.iter().map(|it| &it.folder).collect::<BTreeSet<_>>().len() >= LEAST_FOLDERS;
        let (failed, passed) = (
            |log: &&Log| !log.failures.is_empty(),
            |log: &&Log| matches!(log.verdict, Ok(Verdict::Healthy | Verdict::Warning)),
        );
        let all = tally(self.logs.iter().filter(|it| failed(it) || passed(it)), has_folders);
        let factorials = Factorials::up_to(self.logs.len());
        let common = |logs: &[&Log]| tally(logs.iter().copied(), has_folders).common(&all, &factorials);
        let mut groups: Vec<_> =
            members.iter().map(|(key, logs)| self.group(key, logs, common(logs))).collect();
        let indices: BTreeMap<_, _> =
            members.iter().enumerate().map(|(index, (key, _))| (*key, index)).collect();
        let unreadable = |log: &Log| {
            Some(Unreadable { path: log.path.clone(), error: log.verdict.as_ref().err()?.to_string() })
        };
        Triage {
            schema: SCHEMA,
            logs: self.logs.len(),
            failed: self.logs.iter().filter(failed).count(),
            passed: self.logs.iter().filter(passed).count(),
            gone: baseline.map_or(Vec::new(), |it| it.compare(&mut groups)),
            groups,
            suspects: tally(self.logs.iter().filter(failed), false).suspects(&all, &factorials),
            tests: self.failed_tests(&indices),
            noise,
            unclear: self
                .logs
                .iter()
                .filter(|it| it.verdict == Ok(Verdict::Unknown))
                .map(|it| it.path.clone())
                .collect(),
            unreadable: self.logs.iter().filter_map(unreadable).collect(),
            entries: self.logs.iter().map(|log| log.entry(&indices)).collect(),
        }
    }

    /// A GitHub Actions run holds each job twice: whole as `0_JOB.txt`, and as `JOB/1_STEP.txt` and `JOB/system.txt`.
    fn drop_steps(&mut self) {
        let job = |path: &str| {
            let (folder, file) = path.strip_suffix(".txt")?.rsplit_once('/')?;
            let (number, name) = file.split_once('_')?;
            number.parse::<i32>().ok().map(|_| format!("{folder}/{name}"))
        };
        let jobs: BTreeSet<_> = self.logs.iter().filter_map(|it| job(&it.path)).collect();
        let is_step = |path: &str| job(path).is_some() || path.ends_with("/system.txt");
        self.logs.retain(|it| !(is_step(&it.path) && jobs.contains(&*it.folder.1)));
    }

    /// Sets aside the errors that passing logs have.
    fn drop_noise(&mut self) -> Vec<Noise> {
        let mut noise = BTreeMap::new();
        for failed in self.logs.iter().filter(|it| it.is_passing).flat_map(|it| &it.failures) {
            let (fingerprint, message) =
                (failed.key.0.to_string(), self.examples[&failed.key].1.message.clone());
            noise.entry(failed.key.0.clone()).or_insert(Noise {
                fingerprint,
                message,
                passing: 0,
                others: 0,
            });
        }
        for log in self.logs.iter_mut().filter(|it| it.verdict.is_ok()) {
            for fingerprint in log.failures.iter().map(|it| &it.key.0).collect::<BTreeSet<_>>() {
                noise
                    .get_mut(fingerprint)
                    .into_iter()
                    .for_each(|it| *(if log.is_passing { &mut it.passing } else { &mut it.others }) += 1);
            }
            log.failures.retain(|it| !noise.contains_key(&it.key.0));
            if log.is_passing {
                log.verdict = Ok(Verdict::Healthy);
            } else if log.failures.is_empty() && log.verdict == Ok(Verdict::Failure) {
                log.verdict = Ok(Verdict::Unknown);
            }
        }
        let mut noise: Vec<_> = noise.into_values().collect();
        noise.sort_by_key(|it| Reverse(it.others));
        noise
    }

    fn group(&self, key: &Key, logs: &[&Log], common: Vec<super::Standout>) -> Group {
        let mut actions = BTreeMap::<&str, usize>::new();
        logs.iter().for_each(|log| *actions.entry(&log.failures[0].action).or_default() += 1);
        let times = || logs.iter().filter_map(|it| it.time.clone());
        Group {
            fingerprint: key.0.to_string(),
            cause: key.1.as_deref().map(String::from),
            action: actions.into_iter().max_by_key(|(_, count)| *count).map_or("", |it| it.0).into(),
            count: logs.len(),
            paths: logs.iter().map(|it| it.path.clone()).collect(),
            new: false,
            trend: None,
            was: None,
            first_time: times().min(),
            last_time: times().max(),
            common,
            example: self.examples[key].1.clone(),
        }
    }

    fn failed_tests(&self, indices: &BTreeMap<&Key, usize>) -> Vec<FailedTest> {
        let mut tests = BTreeMap::<&Arc<str>, (usize, BTreeSet<usize>)>::new();
        for log in &self.logs {
            let own: BTreeMap<_, _> =
                log.failures.iter().flat_map(|it| it.tests.iter().map(move |name| (name, it))).collect();
            for (name, failed) in own {
                let (count, groups) = tests.entry(name).or_default();
                *count += 1;
                groups.insert(*indices.get(&failed.key).unwrap_or(&indices[&log.failures[0].key]));
            }
        }
        let test = |(name, (count, groups)): (&Arc<str>, _)| FailedTest {
            name: name.clone(),
            count,
            groups: Vec::from_iter::<BTreeSet<_>>(groups),
        };
        let mut tests: Vec<_> = tests.into_iter().map(test).collect();
        tests.sort_by_key(|it| Reverse(it.count));
        tests
    }
}

fn tally<'a>(logs: impl Iterator<Item = &'a Log>, with_folders: bool) -> Tally<'a> {
    Tally::of(logs.map(|log| (&log.traits[..], with_folders.then_some(&log.folder))))
}

impl Log {
    fn entry(&self, indices: &BTreeMap<&Key, usize>) -> Entry {
        let failed = self.failures.first();
        let named = || self.traits.iter().find(|it| &*it.0 == "host").map(|it| it.1.clone());
        Entry {
            path: self.path.clone(),
            verdict: self.verdict.clone(),
            group: failed.map(|it| indices[&it.key]),
            fingerprint: failed.map(|it| it.key.0.clone()),
            cause: failed.and_then(|it| it.key.1.clone()),
            confidence: failed.and_then(|it| it.confidence),
            action: failed.map(|it| it.action.clone()),
            line: failed.map(|it| it.line),
            time: self.time.clone(),
            rank: failed.and_then(|it| it.rank),
            host: failed.map_or_else(named, |it| it.host.clone()),
        }
    }
}
