//! The files of a tar archive.

use std::io::{self, Read};

use tar::{Archive, EntryType, PaxExtensions};

use super::unpack::{Layer, Visit};

/// The most that is read of a header that extends the next one. The library would read one of any size.
const LONGEST_HEADER: u64 = 16 << 10;

pub fn read(layer: Layer, source: impl Read, visit: &mut Visit) -> io::Result<()> {
    let (mut archive, mut long_name) = (Archive::new(source), None);
    archive.set_ignore_zeros(true);
    let result = archive.entries()?.raw(true).try_for_each(|entry| {
        let mut entry = entry?;
        let kind = entry.header().entry_type();
        if matches!(kind, EntryType::GNULongName | EntryType::XHeader) {
            let mut header = Vec::new();
            entry.take(LONGEST_HEADER).read_to_end(&mut header)?;
            long_name = name_in(kind, &header).map(Vec::from).or(long_name.take());
            return Ok(());
        }
        let name = long_name.take().unwrap_or_else(|| entry.path_bytes().into());
        if matches!(kind, EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse) {
            layer.member(&name, |member| member.open(&mut entry, visit));
        }
        Ok(())
    });
    // The library's errors all have one kind.
    result.map_err(|error: io::Error| match archive.into_inner().read(&mut [0]) {
        Ok(0) => io::ErrorKind::UnexpectedEof.into(),
        _ => error,
    })
}

fn name_in(kind: EntryType, header: &[u8]) -> Option<&[u8]> {
    if kind == EntryType::GNULongName {
        return header.split(|byte| *byte == 0).next();
    }
    PaxExtensions::new(header).flatten().find(|it| it.key_bytes() == b"path").map(|it| it.value_bytes())
}
