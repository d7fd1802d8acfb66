//! What a format's parser is given: the lines around it, and a place to put what it finds.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use logdoc_rules::fact::Key;
use logdoc_rules::value::Value;

use super::Extractor;
use super::edges::Edges;
use super::formats::ranks;
use super::lines::{Line, Lines};
use super::observation::{Fact, Observation, Place, Quote, Standing};
use super::stamp::Stamp;
use crate::knowledge::{Knowledge, normal_name};
use crate::normalize::Window;
use crate::redact::excerpt;

/// The most bytes of a line that evidence quotes.
const QUOTE: usize = 400;

/// A parser's word on a line that it has read, which keeps other parsers from misreading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// It belongs to a block that has been read. Only its paths are still of interest.
    Read,
    /// It is source code that a traceback echoed, and says nothing about this run.
    Source,
}

/// A line's start and a text's length, and the part of that text to quote.
type Excerpt = ((usize, usize), Range<usize>);

pub struct Reader<'a> {
    pub extractor: &'a Extractor,
    pub knowledge: &'a Knowledge,
    pub window: &'a Window<'a>,
    pub edges: Edges,
    pub lines: Lines<'a>,
    pub observations: Vec<Observation>,
    /// By the start of the line.
    pub claims: BTreeMap<usize, Claim>,
    /// The starts of the lines that can yield no further event.
    pub matched: BTreeSet<usize>,
    /// The package folders whose paths have been read since the last command.
    pub roots: BTreeSet<String>,
    last_excerpt: Cell<Option<Excerpt>>,
}

impl<'a> Reader<'a> {
    pub fn new(extractor: &'a Extractor, window: &'a Window<'a>, edges: Edges) -> Self {
        let (observations, claims, matched, roots, last_excerpt) = Default::default();
        let (knowledge, lines) = (&*extractor.knowledge, Lines(&window.bytes));
        Self {
            extractor,
            knowledge,
            window,
            edges,
            lines,
            observations,
            claims,
            matched,
            roots,
            last_excerpt,
        }
    }

    pub fn claim(&mut self, line: &Line, claim: Claim) {
        let held = self.claims.entry(line.span.start).or_insert(claim);
        *held = claim.max(*held);
    }

    pub fn claim_on(&self, line: &Line) -> Option<Claim> {
        self.claims.get(&line.span.start).copied()
    }

    pub fn is_near_end(&self, line: &Line) -> bool {
        line.span.end > self.edges.tail
    }

    pub fn place(&self, line: &Line) -> Place {
        Place { offset: line.span.start as u64, ..Place::default() }
    }

    /// Quotes `text`, which is `line` or a part of it.
    pub fn quote(&self, line: &Line, text: &str) -> Quote {
        self.quote_around(line, text, 0)
    }

    /// Quotes as much of a long text as fits around the byte at `focus`.
    pub fn quote_around(&self, line: &Line, text: &str, focus: usize) -> Quote {
        let Range { start, end } = self.excerpt(line, text, focus);
        let mark = |cut: bool| if cut { "…" } else { "" };
        Quote {
            place: self.place(line),
            time: Stamp::of(&self.lines.0[line.span.clone()]),
            rank: line.rank.or_else(|| ranks::named(&line.text)),
            text: [mark(start > 0), &text[start..end], mark(end < text.len())].concat(),
        }
    }

    /// An error, its signatures and its facts each quote the start of one long line, and finding its secrets is slow.
    fn excerpt(&self, line: &Line, text: &str, focus: usize) -> Range<usize> {
        if focus > QUOTE / 4 || text.len() <= QUOTE {
            return excerpt(text, focus, QUOTE);
        }
        let key = (line.span.start, text.len());
        let known = self.last_excerpt.take().filter(|(other, _)| *other == key);
        let part = known.map_or_else(|| excerpt(text, 0, QUOTE), |(_, part)| part);
        self.last_excerpt.set(Some((key, part.clone())));
        part
    }

    /// Records that `line` gives `key` the value that `text` spells, if it spells one.
    pub fn state(&mut self, line: &Line, key: Key, text: &str, standing: Standing) {
        self.try_state(line, key, text, standing);
    }

    /// Like [`Self::state`], for a caller that needs the fact, or to know whether there was one.
    pub fn try_state(&mut self, line: &Line, key: Key, text: &str, standing: Standing) -> Option<&mut Fact> {
        let value = key.kind().read(text)?;
        Some(self.record(line, key, value, standing, text))
    }

    /// Records a distribution's version.
    pub fn state_package(&mut self, line: &Line, name: &str, version: &str, standing: Standing) {
        if let Some(fact) = self.try_state(line, Key::PackageVersion, version, standing) {
            fact.name = normal_name(name);
        }
        // A build's tag names the GPUs that it is for.
        for (tag, vendor) in [("+rocm", "amd"), ("+xpu", "intel")] {
            if version.contains(tag) {
                self.state(line, Key::OtherVendor, vendor, standing.max(Standing::Derived));
            }
        }
    }

    /// Records a value that was read from `text`, a part of `line` or not.
    pub fn record(
        &mut self,
        line: &Line,
        key: Key,
        value: Value,
        standing: Standing,
        text: &str,
    ) -> &mut Fact {
        let focus = if line.text.len() > QUOTE { line.text.find(text).unwrap_or(0) } else { 0 };
        let quote = self.quote_around(line, &line.text, focus);
        self.observations.push(Observation::Fact(Fact::new(key, value, standing, quote)));
        match self.observations.last_mut() {
            Some(Observation::Fact(fact)) => fact,
            _ => unreachable!("a fact was just pushed"),
        }
    }
}

impl Fact {
    /// Quotes only the telling part of the fact's line.
    pub(super) fn quoting(&mut self, text: &str) {
        if text.len() <= QUOTE {
            self.quote.text = text.into();
        }
    }
}
