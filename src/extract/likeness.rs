//! Tells the repeats of one message within a log.

/// Hashes a message without what varies from copy to copy: numbers, addresses, times and folders.
pub fn likeness(message: &str) -> u64 {
    let words = message.split(' ').map(|word| word.rsplit(['/', '\\']).next().unwrap_or(word));
    let pieces = words.flat_map(|word| word.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let varies = |piece: &&str| {
        let digits = piece.bytes().filter(u8::is_ascii_digit).count();
        piece.is_empty()
            || piece.starts_with(|c: char| c.is_ascii_digit())
            || digits >= 4
            || piece.ends_with("iB")
    };
    let bytes = pieces.filter(|piece| !varies(piece)).flat_map(|piece| piece.bytes().chain([b' ']));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_addresses_and_folders_make_no_difference() {
        assert_eq!(
            likeness("E0302 14:42:21 /a/alloc.cc:12] GPU 0 refused 20.00 MiB at 0x7f3a"),
            likeness("E1130 09:01:55 /b/c/alloc.cc:97] GPU 3 refused 1.50 GiB at 0x55e1"),
        );
    }

    #[test]
    fn names_do() {
        assert_ne!(likeness("No module named 'cv2'"), likeness("No module named 'yaml'"));
    }
}
