//! Cuts a stream into overlapping windows.
//!
//! Where a window lies depends on the bytes alone, never on how they arrived, so windows can be read in any
//! order and on any thread with the same result.

use std::io::Read;
use std::ops::Range;

/// The least that a window owns, chosen so that it stays in the processor's second-level cache.
const SIZE: usize = 256 << 10;
/// How much further a window runs to end on a line break.
const SLACK: usize = 4 << 10;
/// How far a parser can see before and after the part that its window owns.
const BEHIND: usize = 4 << 10;
const AHEAD: usize = 32 << 10;
const CAPACITY: usize = BEHIND + SIZE + SLACK + AHEAD;

/// A stretch of an input and its surroundings, as they arrived.
pub struct Raw {
    buffer: Vec<u8>,
    length: usize,
    /// The part of the bytes that belongs to no other window.
    pub own: Range<usize>,
    pub is_last: bool,
}

impl Raw {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    pub fn is_first(&self) -> bool {
        self.own.start == 0
    }
}

/// The cutter, with the buffers that it has been given back.
#[derive(Default)]
pub struct Windows {
    spare: Vec<Vec<u8>>,
    /// The next window, as far as the one before it has read.
    begun: Option<Raw>,
}

impl Windows {
    fn blank(&mut self) -> Raw {
        let buffer = self.spare.pop().unwrap_or_else(|| vec![0; CAPACITY]);
        Raw { buffer, length: 0, own: 0..0, is_last: false }
    }

    /// The next window of `text`. After the last one, a new text begins. An empty text has one empty window.
    pub fn next(&mut self, text: &mut dyn Read) -> Raw {
        let mut raw = self.begun.take().unwrap_or_else(|| self.blank());
        while let Some(Ok(count @ 1..)) =
            (raw.length < CAPACITY).then(|| text.read(&mut raw.buffer[raw.length..]))
        {
            raw.length += count;
        }
        raw.is_last = raw.length < CAPACITY;
        raw.own.end = if raw.is_last { raw.length } else { cut(raw.bytes(), raw.own.start + SIZE) };
        if !raw.is_last {
            let (mut next, shared) = (self.blank(), &raw.bytes()[raw.own.end - BEHIND..]);
            next.buffer[..shared.len()].copy_from_slice(shared);
            self.begun = Some(Raw { length: shared.len(), own: BEHIND..BEHIND, ..next });
        }
        raw
    }

    pub fn reuse(&mut self, raw: Raw) {
        self.spare.push(raw.buffer);
    }
}

fn cut(bytes: &[u8], least: usize) -> usize {
    let slack = &bytes[least..least + SLACK];
    least + memchr::memchr(b'\n', slack).or_else(|| memchr::memchr(b'\r', slack)).map_or(SLACK, |at| at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_own_every_byte_once() {
        let text = ["a line of a log\n".repeat(50_000), "x".repeat(600_000)].concat();
        let (mut windows, mut source, mut owned) = (Windows::default(), text.as_bytes(), Vec::new());
        loop {
            let raw = windows.next(&mut source);
            assert_eq!(raw.bytes(), &text.as_bytes()[owned.len() - raw.own.start..][..raw.bytes().len()]);
            owned.extend_from_slice(&raw.bytes()[raw.own.clone()]);
            if raw.is_last {
                break;
            }
            assert!(raw.bytes().len() >= raw.own.end + AHEAD);
            windows.reuse(raw);
        }
        assert_eq!(owned, text.as_bytes());
    }
}
