//! Turns a stream of bytes, packed or not, into windows of text, in bounded memory.

mod ahead;
mod loss;
mod packing;
mod tar;
mod unpack;
mod windows;
mod xz;
mod zip;
mod zstd;

use std::io::Read;

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use ahead::Ahead;
pub use loss::Loss;
pub use unpack::texts;
pub use windows::{Raw, Windows};

/// The bytes by which UTF-16 is told without its byte-order mark.
const SAMPLE: usize = 256;

/// Reads UTF-16, as PowerShell writes it, as UTF-8. Other bytes pass unchanged.
pub fn decode(reader: impl Read) -> impl Read {
    let mut source = Ahead::new(reader);
    let sample = source.ahead(SAMPLE);
    let units = sample[..sample.len().min(SAMPLE)].as_chunks::<2>().0;
    let is_mostly = |zero: usize| {
        let plain = units.iter().filter(|unit| unit[zero] == 0 && (9..127).contains(&unit[1 - zero]));
        plain.count() * 3 > units.len() * 2
    };
    let unmarked = [UTF_16BE, UTF_16LE].into_iter().enumerate().find(|(zero, _)| is_mostly(*zero));
    DecodeReaderBytesBuilder::new()
        .encoding(unmarked.map(|(_, encoding)| encoding))
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source)
}

/// Whether `content` is text as it stands, in any encoding that can be read.
pub fn is_plain_text(content: &[u8]) -> bool {
    let mut start = Vec::new();
    let _never_fails = decode(content).take(8192).read_to_end(&mut start);
    packing::Packing::of(content).is_none() && !is_binary(&start) && !content.starts_with(b"%PDF-")
}

/// Progress bars print backspaces, logs in legacy code pages are not UTF-8, and a log that was truncated under its
/// writer starts with zeros. None of them is binary.
pub fn is_binary(text: &[u8]) -> bool {
    let start = text.iter().position(|byte| *byte != 0).unwrap_or(0);
    let sample = &text[start..text.len().min(start + 8192)];
    let controls = sample.iter().filter(|byte| matches!(byte, 0..=6 | 0x0e..=0x1a | 0x1c..=0x1f)).count();
    controls * 25 > sample.len()
}
