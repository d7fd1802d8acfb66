//! A buffered reader that can look a given number of bytes ahead, however few arrive at a time.

use std::io::{self, BufRead, Read};

/// The least that a decompressor is given at once.
const CHUNK: usize = 64 << 10;

pub struct Ahead<R> {
    inner: R,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// What ended a look ahead, kept until the bytes before it have been read.
    error: Option<io::Error>,
}

impl<R: Read> Ahead<R> {
    pub fn new(inner: R) -> Self {
        Self { inner, buffer: Vec::new(), start: 0, end: 0, error: None }
    }

    /// The unread bytes: at least `count`, unless the input ends first.
    pub fn ahead(&mut self, count: usize) -> &[u8] {
        self.fill(count, count)
    }

    fn fill(&mut self, count: usize, room: usize) -> &[u8] {
        if self.end - self.start < count {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            self.buffer.resize(self.buffer.len().max(room), 0);
        }
        while self.end - self.start < count && self.error.is_none() {
            match self.inner.read(&mut self.buffer[self.end..]) {
                Ok(0) => break,
                Ok(read) => self.end += read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.error = Some(error),
            }
        }
        &self.buffer[self.start..self.end]
    }
}

impl<R: Read> Read for Ahead<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.start == self.end && self.error.is_none() && into.len() >= CHUNK {
            return self.inner.read(into);
        }
        let count = self.fill_buf()?.read(into)?;
        self.consume(count);
        Ok(count)
    }
}

impl<R: Read> BufRead for Ahead<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.fill(1, CHUNK).is_empty() {
            return self.error.take().map_or(Ok(&[]), Err);
        }
        Ok(&self.buffer[self.start..self.end])
    }

    fn consume(&mut self, count: usize) {
        self.start += count;
    }
}
