//! Reads facts and events from a window of text.
//!
//! One scan finds the anchors of every signature and format. Only the lines that hold one are unwrapped and
//! parsed, and so are all lines near the ends of a text, where people write about their set-up.

mod clues;
mod cuts;
mod edges;
mod examples;
mod formats;
pub mod frame;
mod harmless;
pub mod job;
pub mod level;
pub mod likeness;
mod lines;
pub mod observation;
mod reader;
mod repeats;
mod routine;
mod signatures;
pub mod stamp;
#[cfg(test)]
mod testing;
mod thinning;
mod walk;

use std::ops::Range;
use std::sync::Arc;

pub use cuts::Cut;
use edges::Edges;
pub use formats::soname;
pub use formats::test_run::pytest_failed;
use formats::{FORMATS, Format, TRACEBACK, progress};
use lines::Lines;
use logdoc_rules::pieces;
use logdoc_rules::rarity::Common;
use logdoc_rules::signature::Role;
use observation::Observation;
use reader::{Claim, Reader};

use crate::knowledge::Knowledge;
use crate::normalize::Window;
use crate::scan::Scanner;

/// The lines that are searched for progress, before a failure or the end of a long text, and at the end of each window.
const BEFORE_FAILURE: usize = 200;
const AT_END: usize = 4;

/// What an anchor calls for. Formats order first, since their claims decide what signatures may match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    Format(usize),
    Signature(usize),
    /// The line is near an end, and every format tries it.
    Close,
}

pub struct Extractor {
    pub knowledge: Arc<Knowledge>,
    scanner: Scanner<Target>,
}

/// What one window holds. Its offsets and line numbers count from 0 at the window's first byte.
pub struct Extract {
    /// In order.
    pub observations: Vec<Observation>,
    /// The window's own part.
    pub own: Range<u64>,
    /// The line breaks before that part, and within it.
    pub lines_behind: u64,
    pub lines_owned: u64,
    /// The offsets of the lines in the next window's part whose events a traceback begun here has accounted for.
    pub spill: Vec<u64>,
    /// Whether the window is the whole of a short text.
    pub is_paste: bool,
    pub cuts: Vec<Cut>,
}

impl Extractor {
    pub fn new(knowledge: Arc<Knowledge>) -> Self {
        let own = |format: &Format| {
            format.anchors.iter().map(ToString::to_string).chain((format.known_anchors)(&knowledge)).collect()
        };
        let of_formats: Vec<Vec<_>> = FORMATS.iter().map(own).collect();
        let formats = of_formats.iter().enumerate();
        let formats = formats
            .flat_map(|(index, texts)| texts.iter().map(move |it| (it.as_str(), Target::Format(index))));
        let signatures = knowledge.anchors();
        let numbered = (signatures.len()..).zip(formats.clone().map(|(text, _)| text));
        let pieces = knowledge.pieces().chain(pieces::of(numbered, &Common::new([].into_iter()))).collect();
        let signatures = signatures.iter().map(|it| (it.text, Target::Signature(it.signature)));
        let scanner = Scanner::new(signatures.chain(formats), pieces);
        Self { knowledge, scanner }
    }

    fn hits(&self, window: &Window) -> Vec<(usize, Target)> {
        let mut hits = Vec::new();
        self.scanner.scan(&window.bytes, window.own.clone(), |at, target| hits.push((at, target)));
        hits
    }

    /// Reads a window; its ends closely too, if `closely`.
    pub fn extract(&self, mut window: Window, closely: bool) -> Extract {
        let mut hits = self.hits(&window);
        let tracebacks = hits.iter().filter(|(_, target)| *target == Target::Format(TRACEBACK));
        if window.mend_around(tracebacks.map(|(at, _)| *at)) {
            hits = self.hits(&window);
        }
        let (window, lines, edges) = (&window, Lines(&window.bytes), Edges::of(&window));
        if closely {
            let parts = [window.own.start..edges.head, edges.tail.max(edges.head)..window.own.end];
            hits.extend(parts.into_iter().flat_map(|part| lines.starts(part)).map(|at| (at, Target::Close)));
            hits.sort_by_key(|(at, _)| *at);
        }
        let mut reader = Reader::new(self, window, edges);
        walk::read_hits(&mut reader, hits);
        look_for_progress(&mut reader);
        finish(reader)
    }

    /// Gives every line to one format, whatever its anchors.
    #[cfg(any(fuzzing, test))]
    pub fn parse_all(&self, format: usize, window: &Window) -> Extract {
        let (mut reader, lines) = (Reader::new(self, window, Edges::of(window)), Lines(&window.bytes));
        for start in lines.starts(window.own.clone()) {
            (FORMATS[format % FORMATS.len()].read)(&mut reader, &lines.around(start));
        }
        finish(reader)
    }
}

/// Reads the progress that came before the window's first failure, and at its end.
fn look_for_progress(reader: &mut Reader) {
    let is_failure = |it: &&Observation| match it {
        Observation::Event(event) => {
            !event.exceptions().is_empty()
                || event.matches().any(|it| reader.knowledge.signature(it.signature).role <= Role::Symptom)
        }
        _ => false,
    };
    if let Some(first) = reader.observations.iter().filter(is_failure).map(Observation::place).min() {
        progress::look_back(reader, first.offset as usize, BEFORE_FAILURE);
    }
    let is_routine_skipped = reader.window.is_last && !reader.edges.is_paste;
    progress::look_back(
        reader,
        reader.window.own.end,
        if is_routine_skipped { BEFORE_FAILURE } else { AT_END },
    );
}

/// Orders the observations and numbers their lines.
fn finish(reader: Reader) -> Extract {
    let cuts = cuts::find(&reader);
    let Reader { window, edges, mut observations, claims, matched, .. } = reader;
    observations.sort_by_key(Observation::place);
    let mut places = Vec::new();
    observations.iter_mut().for_each(|observation| observation.collect_places(&mut places));
    places.sort_by_key(|place| place.offset);
    let mut numbers = window.line_numbers();
    places.into_iter().for_each(|place| place.line = numbers(place.offset as usize));
    let Range { start, end } = window.own;
    let echoed = claims.range(end..).filter(|(_, claim)| **claim == Claim::Source).map(|(start, _)| start);
    let mut spill: Vec<_> = echoed.chain(matched.range(end..)).map(|start| *start as u64).collect();
    spill.sort_unstable();
    Extract {
        observations,
        own: start as u64..end as u64,
        lines_behind: window.lines_behind,
        lines_owned: window.lines_owned,
        spill,
        is_paste: edges.is_paste,
        cuts,
    }
}
