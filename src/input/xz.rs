//! Reads xz through the push decoder, which unlike the library's reader also yields the chunk that a cut falls in.

use std::io::{self, BufRead, Read};

use lzma_rust2::{Action, Status, XzStream};

pub struct Streams<R> {
    source: R,
    decoder: XzStream,
}

impl<R: BufRead> Streams<R> {
    /// `history` is the most memory that a dictionary may take.
    pub fn new(source: R, history: u32) -> Self {
        Self { source, decoder: XzStream::new_mem_limit(true, history >> 10) }
    }
}

impl<R: BufRead> Read for Streams<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let mut action = Action::Run;
        loop {
            let step = self.decoder.process(self.source.fill_buf()?, into, action)?;
            self.source.consume(step.bytes_consumed);
            if step.bytes_produced > 0 || step.status == Status::StreamEnd || into.is_empty() {
                return Ok(step.bytes_produced);
            }
            if step.bytes_consumed == 0 && std::mem::replace(&mut action, Action::Finish) == Action::Finish {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
    }
}
