//! Settles a line or a traceback that a window has shown before by comparing bytes, without parsing it again.
//!
//! A thousand ranks print one traceback, and a report needs only its first and last copies and which ranks printed it.
//! Copies that differ in their digits count too, once a few have been read, if they match the same signatures.

mod streams;

use std::cell::{LazyCell, OnceCell};
use std::collections::HashMap;
use std::ops::Range;

use super::formats::{ranks, traceback};
use super::job::Echo;
use super::lines::Line;
use super::observation::{Event, Observation, Place};
use super::reader::Reader;
use super::{Target, signatures};
use crate::unwrap::peel;
use streams::{Row, Streams};

/// The copies that are read where a text begins: as many as a digest keeps.
const AT_START: usize = 6;
/// The copies of a single line with other digits that are read in each window.
const VARIANTS: usize = 3;
/// The different passages that are remembered with one first line.
const MOST_ALIKE: usize = 24;

/// A line, or the lines of a traceback, that has been read.
struct Passage {
    /// The text of its first line, and of the later ones, each with whether the passage accounts for it.
    first: Range<usize>,
    rest: Vec<(Range<usize>, bool)>,
    ending: Ending,
    targets: Vec<Target>,
    /// Whether its text, and no prefix, named its event's rank, and what that event says of the rank.
    echo: Option<(bool, Echo)>,
    is_event: bool,
    /// Whether a prefix named its rank.
    has_rank: bool,
    /// Whether it stated facts and nothing else, which other digits would change.
    is_factual: bool,
    copies: usize,
    variants: usize,
    /// The latest copy, if it was settled.
    unread: Option<Range<usize>>,
}

impl Passage {
    /// Whether `rows` are a copy of its later lines, and end as it does.
    fn goes_on_as<'a>(&self, bytes: &[u8], rows: impl Iterator<Item = &'a Row>) -> bool {
        let mut texts = rows.map(|row| &bytes[row.text..row.span.end]);
        self.rest.iter().all(|(own, _)| texts.next().is_some_and(|text| is_alike(&bytes[own.clone()], text)))
            && match self.ending {
                Ending::Alone => texts.next().is_none(),
                _ => !texts.take(traceback::NEAR_CHAIN).any(traceback::may_chain),
            }
    }

    /// Records which rank printed the copy at `span`, where a prefix or its text says.
    fn echo(&self, reader: &mut Reader, span: &Range<usize>, prefixed: Option<u32>) {
        let Some((is_named_in_text, echo)) = &self.echo else { return };
        let named = || {
            let line = reader.lines.spanning(span.clone());
            ranks::named(&line.text).or_else(|| ranks::announced(&reader.lines.previous_text(&line)?.text))
        };
        let Some(rank) = prefixed.or_else(|| is_named_in_text.then(named).flatten()) else { return };
        let place = Place { offset: span.start as u64, ..Place::default() };
        reader.observations.push(Observation::Echo(place, Echo { rank, ..echo.clone() }));
    }
}

/// What must follow a copy for it to read the same.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Any,
    /// Not the words that chain one exception to another.
    Unchained,
    /// No line of its stream.
    Alone,
}

#[derive(Default)]
pub struct Repeats<'a> {
    passages: Vec<Passage>,
    by_shape: HashMap<u64, Vec<usize>>,
    streams: OnceCell<Streams>,
    /// A bit for each byte of the window, set in the later lines of a settled copy.
    settled: Vec<u64>,
    /// The signatures that each text with other digits matches.
    matched: HashMap<&'a [u8], Vec<usize>>,
}

/// A hash that digits do not change, since they differ in their low four bits alone.
fn shape(text: &[u8]) -> u64 {
    let words = text.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word) & 0xf0f0_f0f0_f0f0_f0f0);
    words.fold(text.len() as u64, |hash, word| {
        (hash.rotate_left(5) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
}

fn is_alike(one: &[u8], other: &[u8]) -> bool {
    let differs = |(a, b): (&u8, &u8)| (a != b) & !(a.is_ascii_digit() & b.is_ascii_digit());
    one.len() == other.len()
        && (one == other || !one.iter().zip(other).fold(false, |any, pair| any | differs(pair)))
}

fn set_bits(bits: &mut [u64], range: Range<usize>) {
    for (word, first) in
        bits[range.start / 64..=range.end / 64].iter_mut().zip((range.start & !63..).step_by(64))
    {
        let from = |at: usize| u64::MAX.checked_shl(at.saturating_sub(first).min(64) as u32).unwrap_or(0);
        *word |= from(range.start) & !from(range.end);
    }
}

fn text_of(bytes: &[u8], span: &Range<usize>) -> Range<usize> {
    span.start + peel(&bytes[span.clone()]).length..span.end
}

/// What becomes of a line.
pub enum Fate {
    Settled,
    /// It is to be read, as another copy of a known passage.
    Known,
    /// It is to be read and remembered.
    New,
}

impl<'a> Repeats<'a> {
    pub fn is_settled(&self, at: usize) -> bool {
        self.settled.get(at / 64).is_some_and(|bits| bits >> (at % 64) & 1 == 1)
    }

    /// Settles the passage that starts with the line at `span`, if it is a copy that need not be read.
    pub fn settle(&mut self, reader: &mut Reader<'a>, span: &Range<usize>) -> Fate {
        let (lines, bytes) = (reader.lines, reader.lines.0);
        let peeled = peel(&bytes[span.clone()]);
        let first = span.start + peeled.length..span.end;
        let Self { passages, by_shape, streams, settled, matched } = self;
        let later =
            LazyCell::new(|| streams.get_or_init(|| Streams::of(lines, span.start)).after(span.start));
        let is_copy = |passage: &Passage| {
            passage.has_rank == peeled.rank.is_some()
                && is_alike(&bytes[passage.first.clone()], &bytes[first.clone()])
                && (passage.ending == Ending::Any
                    || later.clone().is_some_and(|rows| passage.goes_on_as(bytes, rows)))
        };
        let alike = by_shape.get(&shape(&bytes[first.clone()])).into_iter().flatten();
        let Some(index) = alike.copied().find(|index| is_copy(&passages[*index])) else { return Fate::New };
        let passage = &mut passages[index];
        let rows = (!passage.rest.is_empty()).then(|| later.clone()).flatten().into_iter().flatten();
        let pairs = passage
            .rest
            .iter()
            .zip(rows.clone())
            .map(|((own, _), row)| (own.clone(), row.text..row.span.end));
        let pairs = [(passage.first.clone(), first)].into_iter().chain(pairs);
        let mut differing =
            pairs.filter(|(own, other)| bytes[own.clone()] != bytes[other.clone()]).peekable();
        let is_variant = differing.peek().is_some();
        let matches_alike = |(own, other): (Range<usize>, Range<usize>)| {
            let mut of = |text: Range<usize>| {
                let find = || signatures::matching_by_digits(reader, &lines.spanning(text.clone()));
                matched.entry(&bytes[text.clone()]).or_insert_with(find).clone()
            };
            of(own) == of(other)
        };
        let wants_variant = passage.is_factual || passage.rest.is_empty() && passage.variants < VARIANTS;
        let is_wanted = reader.window.is_first && passage.copies < AT_START
            || is_variant && (wants_variant || !differing.all(matches_alike));
        passage.copies += 1;
        passage.variants += usize::from(is_variant);
        passage.unread = Some(span.clone()).filter(|_| !is_wanted);
        if is_wanted {
            return Fate::Known;
        }
        for (_, row) in passage.rest.iter().zip(rows).filter(|((_, is_taken), _)| *is_taken) {
            settled.resize(bytes.len() / 64 + 1, 0);
            set_bits(settled, row.span.clone());
            if row.span.start >= reader.window.own.end {
                reader.matched.insert(row.span.start);
            }
        }
        passage.echo(reader, span, peeled.rank);
        Fate::Settled
    }

    /// Remembers the passage that starts with `line`, whose reading gave the observations from `from` on.
    pub fn remember(&mut self, reader: &Reader, line: &Line, targets: &[Target], from: usize) {
        let (bytes, found) = (reader.lines.0, &reader.observations[from..]);
        let mut events = found.iter().filter_map(Observation::event);
        let (event, first) = (events.next(), text_of(bytes, &line.span));
        let alike = self.by_shape.entry(shape(&bytes[first.clone()])).or_default();
        let exceptions = event.map_or(&[][..], Event::exceptions);
        // What these mean depends on the lines around them.
        if events.next().is_some()
            || exceptions.iter().any(|it| it.is_cut || it.is_ignored)
            || alike.len() == MOST_ALIKE
        {
            return;
        }
        let ending = match exceptions {
            [] if !traceback::is_part(&line.text) => Ending::Any,
            [] if reader.lines.after(line).next().is_none() => Ending::Alone,
            [] => return,
            _ => Ending::Unchained,
        };
        let quotes =
            exceptions.iter().flat_map(|it| it.matches.iter().map(|found| &found.quote).chain([&it.quote]));
        let end = quotes.map(|it| it.place.offset as usize).max().unwrap_or(0);
        let rest = reader.lines.spans_after(line).take_while(|span| span.start <= end);
        let is_taken = |start| reader.claims.contains_key(&start) || reader.matched.contains(&start);
        let echo = event.and_then(Event::echo).map(|echo| (Some(echo.rank) != line.rank, echo));
        alike.push(self.passages.len());
        self.passages.push(Passage {
            first,
            rest: if end > line.span.start {
                rest.map(|span| (text_of(bytes, &span), is_taken(span.start))).collect()
            } else {
                Vec::new()
            },
            ending,
            targets: targets.to_vec(),
            echo,
            is_event: event.is_some(),
            has_rank: line.rank.is_some(),
            is_factual: event.is_none() && found.iter().any(|it| matches!(it, Observation::Fact(_))),
            copies: 1,
            variants: 0,
            unread: None,
        });
    }

    /// Forgets every passage, and gives the first line of each last copy that is still to be read. That is the case
    /// where a text ends, and for a line that later progress may show to have passed.
    pub fn forget(&mut self, is_last: bool) -> Vec<(Range<usize>, Vec<Target>)> {
        self.by_shape.clear();
        let events =
            self.passages.drain(..).filter(|it| it.is_event && (is_last || it.ending == Ending::Any));
        events.filter_map(|it| Some((it.unread?, it.targets))).collect()
    }
}
