//! Folds the windows' observations, in order, into a summary whose size does not grow with the input.

mod ends;
mod progress;
mod ranks;
mod runs;
mod test_results;

use std::collections::BTreeMap;
use std::sync::Arc;

use logdoc_rules::fact::Key;

use ends::Ends;
pub use ranks::Rank;
pub use runs::Run;
use runs::Runs;

use crate::compat::Pin;
use crate::extract::observation::{Event, Fact, Observation, Place, Quote};
use crate::extract::{Cut, Extract};

/// The most packages whose versions are kept.
const MOST_NAMES: usize = 2048;

/// An observation, and the run that it belongs to.
#[derive(Debug)]
pub struct Seen<T> {
    pub run: Arc<Run>,
    pub item: T,
}

#[derive(Default)]
pub struct Digest {
    facts: BTreeMap<Key, BTreeMap<String, Ends<Seen<Fact>, 12>>>,
    /// By their first signature, and by whether they are exceptions.
    recognised: BTreeMap<(usize, bool), Ends<Seen<Event>, 6>>,
    /// Exceptions that no signature matched, with their keys: the lone lines, and those with a stack.
    unrecognised: [Ends<(u64, Seen<Event>), 16>; 2],
    /// Lines that read like trouble, and that nothing recognised.
    doubts: Ends<Seen<Quote>, 8>,
    pub progress: progress::Latest,
    pub ranks: ranks::Ranks,
    pub tests: test_results::TestResults,
    /// The signs that a file is cut, each with that file.
    pub cuts: Ends<(usize, Cut), 2>,
    /// Like an assumed fact, they come from the caller.
    pub pins: Vec<Pin>,
    has_long_text: bool,
    runs: Runs,
    file: usize,
    /// What the file's windows so far have owned.
    lines: u64,
    bytes: u64,
    spill: Vec<u64>,
}

impl Digest {
    pub fn start_file(&mut self, file: usize) {
        (self.file, self.lines, self.bytes) = (file, 0, 0);
        self.spill.clear();
        self.runs.start_file();
    }

    /// Takes in the next window of the current file.
    pub fn fold(&mut self, extract: Extract) {
        let (first_line, bytes) = (self.lines - extract.lines_behind + 1, self.bytes);
        let offset = |within: u64| (bytes + within).saturating_sub(extract.own.start);
        for mut observation in extract.observations {
            let mut places = Vec::new();
            observation.collect_places(&mut places);
            for place in places {
                *place =
                    Place { file: self.file, offset: offset(place.offset), line: place.line + first_line };
            }
            match observation {
                Observation::Command(command) => self.runs.start(command),
                Observation::Doubt(item) => self.doubts.push(Seen { run: self.runs.current.clone(), item }),
                Observation::Progress(progress) => self.progress.add(progress),
                Observation::Rank(_, note) => self.ranks.add_note(self.runs.current.id, note),
                Observation::Echo(_, echo) => self.ranks.add_echo(self.runs.current.id, &echo),
                Observation::Test(_, mark) => {
                    self.tests.add_mark(&mark, self.runs.current.test.as_ref());
                    self.runs.mark(mark);
                }
                Observation::Fact(fact) => self.add_fact(fact),
                Observation::Event(event) if self.spill.binary_search(&event.place().offset).is_ok() => {}
                Observation::Event(event) => self.add_event(event),
            }
        }
        self.lines += extract.lines_owned;
        self.bytes += extract.own.end - extract.own.start;
        self.spill = extract.spill.into_iter().map(offset).collect();
        extract.cuts.into_iter().for_each(|cut| self.cuts.push((self.file, cut)));
        self.has_long_text |= !extract.is_paste;
    }

    pub fn add_fact(&mut self, fact: Fact) {
        let (names, run) = (self.facts.entry(fact.key).or_default(), &self.runs.current);
        if names.len() >= MOST_NAMES && !names.contains_key(&fact.name) {
            return;
        }
        let kept = names.entry(fact.name.clone()).or_default();
        let repeats = |old: &Seen<Fact>| {
            old.run.id == run.id
                && old.item.standing == fact.standing
                && old.item.value.is_identical(&fact.value)
        };
        if !kept.iter().rev().any(repeats) {
            kept.push(Seen { run: run.clone(), item: fact });
        }
    }

    fn add_event(&mut self, event: Event) {
        let signature = event.matches().next().map(|first| first.signature);
        self.ranks.add_event(self.runs.current.id, &event);
        self.runs.current.test.iter().for_each(|test| self.tests.add_failure(event.key(), test));
        let seen = Seen { run: self.runs.current.clone(), item: event };
        if let Some(signature) = signature {
            let raised = !seen.item.exceptions().is_empty();
            return self.recognised.entry((signature, raised)).or_default().push(seen);
        }
        let Some(last) = seen.item.exceptions().last() else { return };
        let (key, kept) = (seen.item.key(), &mut self.unrecognised[usize::from(last.has_stack)]);
        if !kept.iter().any(|(other, old)| *other == key && old.run.id == seen.run.id) {
            kept.push((key, seen));
        }
    }

    /// What is known of a key, by package name. Keys other than a package's version have one, empty, name.
    pub fn facts(&self, key: Key) -> impl Iterator<Item = impl Iterator<Item = &Seen<Fact>>> {
        self.facts.get(&key).into_iter().flat_map(|names| names.values().map(Ends::iter))
    }

    pub fn doubts(&self) -> impl DoubleEndedIterator<Item = &Seen<Quote>> {
        self.doubts.iter()
    }

    /// Whether every input is short enough for a person to have pasted it.
    pub fn is_paste(&self) -> bool {
        !self.has_long_text
    }

    /// Every event kept, in order.
    pub fn events(&self) -> Vec<&Seen<Event>> {
        let unrecognised = self.unrecognised.iter().flat_map(Ends::iter).map(|(_, seen)| seen);
        let mut events: Vec<_> = self.recognised.values().flat_map(Ends::iter).chain(unrecognised).collect();
        events.sort_by_key(|seen| seen.item.place());
        events
    }
}
