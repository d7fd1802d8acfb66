//! The parts of a text that are read line by line, because people write there and programs end there.

use crate::normalize::Window;
use crate::unwrap::prefix_length;

/// A text up to this size is read closely from start to end.
const PASTE: usize = 64 << 10;
/// How much of each end of a longer text is.
const EDGE: usize = 8 << 10;
/// Sizes leave prefixes out, so that they are the same through any channel, up to this many times the text.
const MOST_INFLATION: usize = 4;

#[derive(Clone, Copy)]
pub struct Edges {
    /// Whether the window is the whole of a short text.
    pub is_paste: bool,
    /// Where, in the window, the text's first part ends and its last part starts.
    pub head: usize,
    pub tail: usize,
}

/// The bytes of as many of `lines` as it takes to have `wanted` bytes of the program's own text.
fn reach<'a>(lines: impl Iterator<Item = &'a [u8]>, wanted: usize) -> usize {
    let (mut own, mut all) = (0, 0);
    for line in lines {
        if own >= wanted || all >= wanted * MOST_INFLATION {
            break;
        }
        let text = line.len() - prefix_length(line);
        let over = (own + text).saturating_sub(wanted);
        (own, all) = (own + text, all + line.len() + 1 - over);
    }
    all
}

impl Edges {
    pub fn of(window: &Window) -> Self {
        let (text, is_break) = (&window.bytes[..], |byte: &u8| matches!(byte, b'\n' | b'\r'));
        let may_be_paste = window.is_first && window.is_last && text.len() <= PASTE * MOST_INFLATION;
        let is_paste =
            may_be_paste && (text.len() <= PASTE || reach(text.split(is_break), PASTE) >= text.len());
        let head = match window.is_first {
            _ if is_paste => text.len(),
            true => reach(text.split(is_break), EDGE).min(window.own.end),
            false => 0,
        };
        let tail = if window.is_last { reach(text.rsplit(is_break), EDGE) } else { 0 };
        Self { is_paste, head, tail: text.len().saturating_sub(tail).max(window.own.start) }
    }
}
