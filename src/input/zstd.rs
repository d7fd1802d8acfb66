//! A whole zstd file. The decoder knows only single frames that are complete.

use std::io::{self, BufRead, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// An empty block marked as a frame's last, and room for its checksum.
const ENDING: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];

pub struct Frames<R> {
    source: R,
    decoder: FrameDecoder,
    /// Given once what came before it has been read.
    error: Option<io::Error>,
}

impl<R: BufRead> Frames<R> {
    pub fn new(source: R, most_window: u32) -> Self {
        let mut decoder = FrameDecoder::new();
        decoder.set_max_window_size(most_window.into());
        Self { source, decoder, error: None }
    }

    /// Starts a frame or decodes a block.
    fn advance(&mut self) -> io::Result<()> {
        let Self { source, decoder, .. } = self;
        let result = if decoder.is_finished() {
            decoder.reset(&mut *source)
        } else {
            decoder.decode_blocks(&mut *source, BlockDecodingStrategy::UptoBlocks(1)).map(drop)
        };
        match result {
            Ok(()) => {}
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length, ..
            })) => {
                io::copy(&mut source.take(length.into()), &mut io::sink())?;
            }
            Err(error) => {
                let is_cut = source.fill_buf()?.is_empty();
                self.error =
                    Some(if is_cut { io::ErrorKind::UnexpectedEof.into() } else { io::Error::other(error) });
                // The decoder holds a window's worth of text back until its frame ends.
                if !decoder.is_finished() {
                    let _ = decoder.decode_blocks(&ENDING[..], BlockDecodingStrategy::All);
                }
            }
        }
        Ok(())
    }
}

impl<R: BufRead> Read for Frames<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while self.decoder.can_collect() == 0 {
            if let Some(error) = self.error.take() {
                return Err(error);
            }
            if self.decoder.is_finished() {
                let stated = self.decoder.get_checksum_from_data();
                if stated.is_some() && stated != self.decoder.get_calculated_checksum() {
                    return Err(io::Error::other("wrong checksum"));
                }
                if self.source.fill_buf()?.is_empty() {
                    return Ok(0);
                }
            }
            self.advance()?;
        }
        self.decoder.read(into)
    }
}
