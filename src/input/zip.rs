//! The files of a zip archive, read from its front.
//!
//! Libraries start from the directory at the end, which a pipe cannot reach and a truncated archive lacks.

use std::io::{self, BufRead, Read};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use memchr::memmem;

use super::Loss;
use super::ahead::Ahead;
use super::unpack::{Layer, Visit};

const FILE: &[u8] = b"PK\x03\x04";
/// What starts the directory, and its end, which is all of an empty archive.
const DIRECTORY: [&[u8]; 2] = [b"PK\x01\x02", b"PK\x05\x06"];
/// What starts the checksum and sizes that follow a file whose writer could not go back to its header.
const DESCRIPTOR: &[u8] = b"PK\x07\x08";
const LONGEST_DESCRIPTOR: usize = 24;

const DEFLATE: u16 = 8;
/// None, bzip2, zstd and xz: their data tells what it is.
const SELF_DESCRIBING: [u16; 4] = [0, 12, 93, 95];

struct Header {
    name: Vec<u8>,
    method: u16,
    is_encrypted: bool,
    /// The stored size and the checksum, unless they follow the data.
    known: Option<(u64, u32)>,
}

pub fn read<R: Read>(layer: Layer, mut source: Ahead<R>, visit: &mut Visit) -> io::Result<()> {
    while let Some(header) = header(&mut source)? {
        match layer.member(&header.name, |member| file(member, &header, &mut source, visit)) {
            Some(result) => result?,
            None => break,
        }
    }
    Ok(())
}

fn header<R: Read>(source: &mut Ahead<R>) -> io::Result<Option<Header>> {
    if DIRECTORY.iter().any(|mark| source.ahead(mark.len()).starts_with(mark)) {
        return Ok(None);
    }
    let mut fixed = [0; 30];
    source.read_exact(&mut fixed)?;
    if !fixed.starts_with(FILE) {
        return Err(io::Error::other("a file's header is missing"));
    }
    let short = |at: usize| u16::from_le_bytes([fixed[at], fixed[at + 1]]);
    let long = |at: usize| u32::from(short(at)) | u32::from(short(at + 2)) << 16;
    let (mut name, mut extra) = (vec![0; short(26).into()], vec![0; short(28).into()]);
    source.read_exact(&mut name)?;
    source.read_exact(&mut extra)?;
    let size = if long(18) == u32::MAX { large_size(&extra) } else { Some(long(18).into()) };
    let known = size.filter(|_| short(6) & 8 == 0).map(|size| (size, long(14)));
    Ok(Some(Header { name, method: short(8), is_encrypted: short(6) & 1 != 0, known }))
}

/// The stored size in Zip64's extra field, which comes after the unpacked one.
fn large_size(mut extra: &[u8]) -> Option<u64> {
    loop {
        let (&[a, b, c, d], rest) = extra.split_first_chunk()?;
        if [a, b] == [1, 0] {
            return Some(u64::from_le_bytes(*rest.get(8..)?.first_chunk()?));
        }
        extra = rest.get(u16::from_le_bytes([c, d]).into()..)?;
    }
}

fn file<R: Read>(layer: Layer, header: &Header, source: &mut Ahead<R>, visit: &mut Visit) -> io::Result<()> {
    let is_deflated = header.method == DEFLATE && !header.is_encrypted;
    let size = header.known.map(|(size, _)| size);
    let mut data = Data { source, size, passed: 0, is_marked: size.is_none() && !is_deflated };
    let mut checksum = None;
    if header.is_encrypted {
        layer.lose(Loss::Unsupported("encrypted".into()));
    } else if is_deflated {
        let mut text = CrcReader::new(DeflateDecoder::new(&mut data));
        let result = if header.name.ends_with(b"/") {
            io::copy(&mut (&mut text).take(1), &mut io::sink()).map(drop)
        } else {
            layer.inflate(&mut text, visit)
        };
        match result {
            Ok(()) => checksum = Some(text.crc().sum()),
            // The next file can still be found.
            Err(error) if size.is_some() => layer.lose(Loss::of("zip", &error)),
            Err(error) => return Err(error),
        }
    } else if !SELF_DESCRIBING.contains(&header.method) {
        layer.lose(Loss::Unsupported(format!("compressed by zip's method {}", header.method)));
    } else if !header.name.ends_with(b"/") {
        layer.open(&mut data, visit);
    }
    if size.is_some() || data.is_marked {
        io::copy(&mut data, &mut io::sink())?;
    }
    if size.is_some_and(|size| data.passed < size) {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let stated = header.known.map_or_else(|| descriptor(source), |(_, checksum)| Ok(checksum))?;
    if checksum.is_some_and(|it| it != stated) {
        layer.lose(Loss::Damaged("zip", "wrong checksum".into()));
    }
    Ok(())
}

/// Passes a descriptor and returns its checksum. Its mark is optional, and nothing says how wide its sizes are.
fn descriptor<R: Read>(source: &mut Ahead<R>) -> io::Result<u32> {
    let bytes = source.ahead(LONGEST_DESCRIPTOR + FILE.len());
    let start = if bytes.starts_with(DESCRIPTOR) { DESCRIPTOR.len() } else { 0 };
    let is_end =
        |end: &usize| bytes.get(*end..end + 4).is_some_and(|it| it == FILE || DIRECTORY.contains(&it));
    let end = [start + 12, start + 20].into_iter().find(is_end).ok_or(io::ErrorKind::UnexpectedEof)?;
    let checksum = u32::from_le_bytes(std::array::from_fn(|at| bytes[start + at]));
    source.consume(end);
    Ok(checksum)
}

/// A file's stored bytes. With no size and no mark, it is the decompressor that finds their end.
struct Data<'a, R> {
    source: &'a mut Ahead<R>,
    size: Option<u64>,
    passed: u64,
    /// Whether they end at a descriptor that gives their size.
    is_marked: bool,
}

impl<R: Read> BufRead for Data<'_, R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if !self.is_marked {
            let left =
                self.size.map_or(usize::MAX, |size| (size - self.passed).try_into().unwrap_or(usize::MAX));
            return self.source.fill_buf().map(|bytes| &bytes[..bytes.len().min(left)]);
        }
        const TELLING: usize = 12;
        self.source.fill_buf()?;
        let (passed, bytes) = (self.passed, self.source.ahead(TELLING));
        let gives_size =
            |at: &usize| bytes.get(at + 8..at + TELLING) == Some(&(passed + *at as u64).to_le_bytes()[..4]);
        let decided = if bytes.len() < TELLING { bytes.len() } else { bytes.len() - TELLING + 1 };
        Ok(&bytes[..memmem::find_iter(bytes, DESCRIPTOR).find(gives_size).unwrap_or(decided)])
    }

    fn consume(&mut self, count: usize) {
        self.passed += count as u64;
        self.source.consume(count);
    }
}

impl<R: Read> Read for Data<'_, R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(into)?;
        self.consume(count);
        Ok(count)
    }
}
