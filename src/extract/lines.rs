//! Moves through a window line by line, unwrapping only the lines that are asked for.

use std::ops::Range;

use crate::unwrap::{Mark, Peeled, Unwrapped, peel};

/// How far a line is followed in each direction from a point in it.
const REACH: usize = 4096;
/// The most lines of other streams that are passed over to find a stream's next line.
pub const MOST_INTERLEAVED: usize = 128;

/// One line, unwrapped. A carriage return ends a line too, as it does on a terminal.
#[derive(Clone, Debug)]
pub struct Line {
    /// Where it lies in the window.
    pub span: Range<usize>,
    pub text: String,
    pub indent: usize,
    pub stream: Option<u32>,
    pub rank: Option<u32>,
    pub mark: Option<Mark>,
}

#[derive(Clone, Copy)]
pub struct Lines<'a>(pub &'a [u8]);

impl<'a> Lines<'a> {
    /// The line around `at`, or the part of it within reach.
    pub fn around(self, at: usize) -> Line {
        self.spanning(self.span_around(at))
    }

    pub fn span_around(self, at: usize) -> Range<usize> {
        let earliest = at.saturating_sub(REACH);
        let start = memchr::memrchr2(b'\n', b'\r', &self.0[earliest..at])
            .map_or(earliest, |found| earliest + found + 1);
        start..self.end_from(at)
    }

    /// The last point of a line that is not so near a cut end that a match there would be cut too.
    pub fn covered(self, span: &Range<usize>) -> usize {
        let cut = self.0.get(span.end).is_some_and(|byte| !matches!(byte, b'\n' | b'\r'));
        span.end.saturating_sub(if cut { REACH / 4 } else { 0 })
    }

    /// Every line from the one that starts at `start` on.
    pub fn spans_from(self, mut start: usize) -> impl Iterator<Item = Range<usize>> + use<'a> {
        std::iter::from_fn(move || {
            let span = (start < self.0.len()).then(|| start..self.end_from(start))?;
            start = span.end + self.break_length(span.end);
            Some(span)
        })
    }

    fn peeled_after(self, line: &Line) -> impl Iterator<Item = (Range<usize>, Peeled)> + use<'a> {
        let (spans, stream) =
            (self.spans_from(line.span.end + self.break_length(line.span.end)), line.stream);
        let mut all = spans.map(move |span| (span.clone(), peel(&self.0[span])));
        std::iter::from_fn(move || {
            all.by_ref().take(MOST_INTERLEAVED).find(|(_, next)| next.stream == stream)
        })
    }

    /// The lines after `line` that its own stream printed.
    pub fn after(self, line: &Line) -> impl Iterator<Item = Line> + use<'a> {
        self.peeled_after(line).map(move |(span, peeled)| self.unwrapped(span, peeled))
    }

    pub fn spans_after(self, line: &Line) -> impl Iterator<Item = Range<usize>> + use<'a> {
        self.peeled_after(line).map(|(span, _)| span)
    }

    /// The same, without the blank lines that some channels put after every line.
    pub fn texts_after(self, line: &Line) -> impl Iterator<Item = Line> + use<'a> {
        let mut was_blank = false;
        self.after(line)
            .filter(move |next| std::mem::replace(&mut was_blank, next.text.is_empty()) || !was_blank)
    }

    /// The next line with any text, if only a few blank ones come first.
    pub fn next_text(self, line: &Line) -> Option<Line> {
        self.after(line).take(4).find(|next| !next.text.is_empty())
    }

    /// The last line with any text before `line`.
    pub fn previous_text(self, line: &Line) -> Option<Line> {
        let end = self.0[..line.span.start].trim_ascii_end().len();
        (end > 0).then(|| self.around(end - 1))
    }

    /// Where each line that begins in `range` does.
    pub fn starts(self, range: Range<usize>) -> impl Iterator<Item = usize> + use<'a> {
        let from = range.start.saturating_sub(1);
        let later = memchr::memchr2_iter(b'\n', b'\r', &self.0[from..range.end.max(from)])
            .map(move |at| from + at + 1);
        let starts = (range.start == 0).then_some(0).into_iter().chain(later);
        starts.filter(move |at| *at < range.end && !matches!(self.0[*at], b'\n' | b'\r'))
    }

    fn end_from(self, at: usize) -> usize {
        let latest = self.0.len().min(at + REACH);
        memchr::memchr2(b'\n', b'\r', &self.0[at..latest]).map_or(latest, |found| at + found)
    }

    fn break_length(self, at: usize) -> usize {
        match &self.0[at..] {
            [b'\r', b'\n', ..] => 2,
            [b'\r' | b'\n', ..] => 1,
            _ => 0,
        }
    }

    pub fn spanning(self, span: Range<usize>) -> Line {
        self.unwrapped(span.clone(), peel(&self.0[span]))
    }

    fn unwrapped(self, span: Range<usize>, peeled: Peeled) -> Line {
        let Unwrapped { text, indent, stream, rank, mark } = peeled.unwrap(&self.0[span.clone()]);
        Line { span, text, indent, stream, rank, mark }
    }
}
