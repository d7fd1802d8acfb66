//! Undoes what a channel did to a text, so that anchors and parsers meet it as the program printed it.
//!
//! Each pass edits one kind of damage, and they repeat until none is left, since channels stack in any order.
//! A line break that a pass restores is a carriage return, which ends a line but is not counted; one that it
//! removes is remembered. So line numbers stay those of the input. A clean window is not copied.

mod code_pages;
mod collapsed;
mod editor;
mod escapes;
mod glued;
mod json;
mod logged;
mod partial;
mod rich;
mod survey;
mod terminal;
mod web;
mod wrapped;

use std::borrow::Cow;
use std::ops::Range;

use editor::Editor;
use survey::Survey;

use crate::input::Raw;
use crate::search::contains;

/// More than the layers that any real channel has.
const MOST_LAYERS: usize = 16;
/// What is tried of a window to tell whether all of it needs mending.
const SAMPLE: usize = 1536;
/// What is tried at the ends of a text and around its tracebacks, in all. A window up to eight times that is mended untried.
const CLOSE_SAMPLE: usize = 8 << 10;

/// What is surveyed at a time, and how far past its end an entity or a character may run.
const STRETCH: usize = 8160;
const LONGEST_ESCAPE: usize = 16;

const HEADER: &str = "Traceback (most recent call last)";

/// A stretch of text and its surroundings.
pub struct Window<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// The part of `bytes` that belongs to no other window.
    pub own: Range<usize>,
    /// Whether `bytes` starts and ends where the text does.
    pub is_first: bool,
    pub is_last: bool,
    /// Where the input had a line break that `bytes` lacks, in order.
    pub hidden_breaks: Vec<usize>,
    /// The input's line breaks before `own`, and within it.
    pub lines_behind: u64,
    pub lines_owned: u64,
    survey: Survey,
    is_mended: bool,
}

type Pass = fn(&mut Editor);

/// When a pass is worth running.
enum Need {
    /// A kind of byte shows it.
    Shown(fn(&Survey) -> bool),
    /// Only reading the lines would, which is done where a window is mended.
    Hidden,
}

/// The outer layers come first: an entity or a curly quote inside a JSON string is not one of its quotes.
const LAYERS: [(Need, Pass); 11] = [
    (Need::Shown(|it| it.has_controls), terminal::strip_controls),
    (Need::Shown(|it| it.has_non_ascii), code_pages::decode),
    (Need::Shown(|it| it.has_non_ascii), web::plain_spaces),
    (Need::Hidden, partial::join),
    (Need::Hidden, glued::end_bars),
    (Need::Hidden, json::unfold),
    (Need::Shown(|it| it.has_ampersand), web::decode_entities),
    (Need::Hidden, escapes::unfold),
    (Need::Shown(|it| it.has_non_ascii), web::plain_quotes),
    (Need::Hidden, terminal::strip_spelt_colours),
    (Need::Hidden, web::undo_markdown),
];
/// These run once, on the program's own text.
const LAYOUTS: [Pass; 5] =
    [logged::strip, rich::join, collapsed::separate, glued::separate_ranks, glued::separate_tracebacks];

impl<'a> Window<'a> {
    pub fn of(raw: &'a Raw) -> Self {
        Self::new(raw.bytes(), raw.own.clone(), raw.is_first(), raw.is_last)
    }

    /// One line without its colours, entities and typography.
    pub fn plain(line: &'a [u8]) -> Cow<'a, [u8]> {
        let (mut window, _) = Self::unedited(line, 0..line.len(), true, true);
        window.peel();
        window.bytes
    }

    #[cfg(any(fuzzing, test))]
    pub fn whole(text: &'a [u8]) -> Self {
        Self::new(text, 0..text.len(), true, true)
    }

    /// Also tells whether a pass that some byte shows the need for would change anything.
    fn unedited(bytes: &'a [u8], own: Range<usize>, is_first: bool, is_last: bool) -> (Self, bool) {
        let mut has_layers = false;
        // A few such bytes are usual and harmless, so the passes are first tried on the stretches that have one.
        let mut survey_from = |start: usize, end: usize| {
            let end = end.min(start + STRETCH);
            let survey = Survey::of(&bytes[start..end]);
            let stretch = &bytes[start..bytes.len().min(end + LONGEST_ESCAPE)];
            let changes = |(need, pass): &(Need, Pass)| matches!(need, Need::Shown(shows) if shows(&survey) && Editor::changes(stretch, *pass));
            has_layers = has_layers || LAYERS.iter().any(changes);
            survey
        };
        let parts = [0..own.start, own.clone(), own.end..bytes.len()].map(|part| {
            part.clone()
                .step_by(STRETCH)
                .map(|start| survey_from(start, part.end))
                .fold(Survey::default(), Survey::and)
        });
        let window = Self {
            bytes: bytes.into(),
            own,
            is_first,
            is_last,
            hidden_breaks: Vec::new(),
            lines_behind: parts[0].lines,
            lines_owned: parts[1].lines,
            survey: parts.into_iter().fold(Survey::default(), Survey::and),
            is_mended: false,
        };
        (window, has_layers)
    }

    fn new(bytes: &'a [u8], own: Range<usize>, is_first: bool, is_last: bool) -> Self {
        let sample = &bytes[own.start..own.end.min(own.start + SAMPLE)];
        let (mut window, has_layers) = Self::unedited(bytes, own, is_first, is_last);
        let is_damaged_within = |range| is_damaged(part(bytes, range), &LAYOUTS);
        if bytes.len() <= 8 * CLOSE_SAMPLE
            || window.survey.lines < (bytes.len() / SAMPLE) as u64
            || if is_first { is_damaged_within(0..CLOSE_SAMPLE) } else { is_damaged(sample, &[]) }
            || is_last && is_damaged_within(bytes.len() - CLOSE_SAMPLE..bytes.len())
        {
            window.mend();
        } else if has_layers {
            window.peel();
        }
        window
    }

    /// Mends the window if it is damaged around the first or the last of some places, which come in order.
    /// Returns whether that changed it.
    pub fn mend_around(&mut self, mut places: impl DoubleEndedIterator<Item = usize>) -> bool {
        let (last, mut left, mut done) = (places.next_back(), CLOSE_SAMPLE, 0);
        let mut is_damaged_at = |at: usize, is_last: bool| {
            if at < done || left == 0 && !is_last {
                return false;
            }
            (left, done) = (left.saturating_sub(CLOSE_SAMPLE / 2), at + CLOSE_SAMPLE / 4);
            is_damaged(
                part(&self.bytes, at.saturating_sub(CLOSE_SAMPLE / 8)..at + CLOSE_SAMPLE / 2),
                &LAYOUTS,
            )
        };
        !self.is_mended
            && (places.any(|at| is_damaged_at(at, false)) || last.is_some_and(|at| is_damaged_at(at, true)))
            && self.mend()
    }

    /// Undoes the damage that takes a reading of every line to find. Returns whether there was any.
    fn mend(&mut self) -> bool {
        if std::mem::replace(&mut self.is_mended, true) {
            return false;
        }
        // A tool that wraps counts colour codes, and a terminal does not.
        let was_wrapped = self.apply(wrapped::join);
        let had_layers = self.peel();
        let was_wrapped = was_wrapped || had_layers && self.apply(wrapped::join);
        LAYOUTS.into_iter().fold(was_wrapped || had_layers, |changed, pass| self.apply(pass) || changed)
    }

    /// Gives the number of the input's line breaks before each of some places, which come in order.
    pub fn line_numbers(&self) -> impl FnMut(usize) -> u64 {
        let count = |range: Range<usize>| memchr::memchr_iter(b'\n', &self.bytes[range]).count() as u64;
        let (mut done, mut lines) = (0, 0);
        move |at| {
            // In a healthy log the only place is near the end, which is a shorter way to count.
            let end = self.bytes.len();
            lines = if at - done > end - at {
                self.survey.lines - count(at..end)
            } else {
                lines + count(done..at)
            };
            done = at;
            lines + self.hidden_breaks.partition_point(|hidden| *hidden <= at) as u64
        }
    }

    fn peel(&mut self) -> bool {
        let mut peel_one = || {
            LAYERS.iter().any(|(need, pass)| {
                let is_needed =
                    if let Need::Shown(shows) = need { shows(&self.survey) } else { self.is_mended };
                is_needed && self.apply(*pass)
            })
        };
        (0..MOST_LAYERS).take_while(|_| peel_one()).count() > 0
    }

    fn apply(&mut self, pass: Pass) -> bool {
        let mut editor = Editor::new(&self.bytes, self.own.clone(), &self.hidden_breaks);
        pass(&mut editor);
        let Some((bytes, own, hidden_breaks)) = editor.finish() else { return false };
        (self.survey, self.own, self.hidden_breaks) = (Survey::of(&bytes), own, hidden_breaks);
        self.bytes = bytes.into();
        true
    }
}

/// The whole lines that `range` touches, where they are not far longer than it.
fn part(text: &[u8], range: Range<usize>) -> &[u8] {
    let (reach, end) = (range.start.saturating_sub(CLOSE_SAMPLE), range.end.min(text.len()));
    let start = memchr::memrchr(b'\n', &text[reach..range.start]).map_or(reach, |at| reach + at + 1);
    let after = &text[end..text.len().min(end + CLOSE_SAMPLE)];
    &text[start..end + memchr::memchr(b'\n', after).map_or(after.len(), |at| at + 1)]
}

/// Whether a pass that only mending runs, or one of `others`, would change `sample`.
fn is_damaged(sample: &[u8], others: &[Pass]) -> bool {
    let hidden = LAYERS.iter().filter(|(need, _)| matches!(need, Need::Hidden)).map(|(_, pass)| pass);
    hidden.chain([&(wrapped::join as Pass)]).chain(others).any(|pass| Editor::changes(sample, *pass))
}

/// The lines of `text`, without their breaks. A carriage return ends one too.
fn lines(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]);
    ends.map(move |end| std::mem::replace(&mut start, end + 1)..end).filter(|line| !line.is_empty())
}

/// Each line that holds one of `positions`, which come in order, once.
fn lines_with(text: &[u8], positions: impl Iterator<Item = usize>) -> impl Iterator<Item = Range<usize>> {
    let mut done = 0;
    positions.filter_map(move |at| {
        let start = done + memchr::memrchr2(b'\n', b'\r', text.get(done..at)?).map_or(0, |found| found + 1);
        done = memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |found| at + found);
        Some(start..done)
    })
}

/// Asserts what a text becomes. `¶` stands for a restored line break.
#[cfg(test)]
#[track_caller]
fn check(text: impl AsRef<[u8]>, expected: &str) {
    let window = Window::whole(text.as_ref());
    assert_eq!(String::from_utf8_lossy(&window.bytes).replace('\r', "¶"), expected);
    let kept = memchr::memchr_iter(b'\n', &window.bytes).count();
    assert_eq!(
        (kept + window.hidden_breaks.len()) as u64,
        window.lines_owned,
        "a line break is unaccounted for"
    );
}
