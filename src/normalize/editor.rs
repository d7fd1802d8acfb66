//! Applies a pass's edits to a copy of a window, and keeps track of the places that matter in it.

use std::ops::Range;

pub struct Editor<'a> {
    pub text: &'a [u8],
    /// The edited form of `text[..done]`. Nothing is copied before the first edit.
    edited: Option<Vec<u8>>,
    done: usize,
    /// The bounds of the window's own part, and how many of them have been moved to their places in `edited`.
    own: [usize; 2],
    moved: usize,
    breaks_to_come: &'a [usize],
    hidden_breaks: Vec<usize>,
}

impl<'a> Editor<'a> {
    pub fn new(text: &'a [u8], own: Range<usize>, breaks_to_come: &'a [usize]) -> Self {
        let own = [own.start, own.end];
        Self { text, edited: None, done: 0, own, moved: 0, breaks_to_come, hidden_breaks: Vec::new() }
    }

    pub fn changes(text: &'a [u8], pass: fn(&mut Editor)) -> bool {
        let mut editor = Self::new(text, 0..text.len(), &[]);
        pass(&mut editor);
        editor.edited.is_some()
    }

    /// Edits come in order; one that starts inside the one before it is dropped. `with` holds no `\n`.
    pub fn replace(&mut self, range: Range<usize>, with: &[u8]) {
        if range.start < self.done || range.is_empty() && with.is_empty() {
            return;
        }
        self.copy_up_to(range.start, range.end);
        let edited = self.edited.get_or_insert_default();
        let removed = self.text[range].iter().filter(|byte| **byte == b'\n');
        self.hidden_breaks.extend(removed.map(|_| edited.len()));
        edited.extend_from_slice(with);
    }

    pub fn remove(&mut self, range: Range<usize>) {
        self.replace(range, b"");
    }

    /// Restores a line break in place of `range`.
    pub fn break_line(&mut self, range: Range<usize>) {
        self.replace(range, b"\r");
    }

    /// The new text, its own part and its hidden breaks, if there was an edit.
    pub fn finish(mut self) -> Option<(Vec<u8>, Range<usize>, Vec<usize>)> {
        self.edited.as_ref()?;
        self.copy_up_to(self.text.len(), usize::MAX);
        Some((self.edited?, self.own[0]..self.own[1], self.hidden_breaks))
    }

    /// Copies the text before `start`, and passes over that from there to `end`.
    fn copy_up_to(&mut self, start: usize, end: usize) {
        let edited = self.edited.get_or_insert_with(|| Vec::with_capacity(self.text.len()));
        let moved = |at: usize| edited.len() + at.min(start) - self.done;
        while let Some(bound) = self.own.get_mut(self.moved).filter(|at| **at < end) {
            (*bound, self.moved) = (moved(*bound), self.moved + 1);
        }
        while let Some((at, rest)) = self.breaks_to_come.split_first().filter(|(at, _)| **at < end) {
            self.hidden_breaks.push(moved(*at));
            self.breaks_to_come = rest;
        }
        edited.extend_from_slice(&self.text[self.done..start]);
        self.done = end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_own_part_and_the_hidden_breaks_move_with_the_text() {
        let mut editor = Editor::new(b"<>ab\ncd<>ef", 3..8, &[10]);
        editor.remove(0..2);
        editor.replace(4..5, b"  ");
        editor.remove(7..9);
        assert_eq!(editor.finish(), Some((b"ab  cdef".to_vec(), 1..6, vec![2, 7])));
    }
}
