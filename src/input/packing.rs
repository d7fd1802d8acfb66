//! Recognises compressed files and archives by their first bytes.

/// The bytes that it takes: tar's mark lies in the middle of its header.
pub const HEAD: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
    Zip,
    Tar,
    /// One that is only named.
    Other(&'static str),
}

impl Packing {
    pub fn of(head: &[u8]) -> Option<Self> {
        Some(match head {
            [0x1f, 0x8b, 8, ..] => Self::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Xz,
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, b'r', b'E', ..] => Self::Bzip2,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [b'7', b'z', 0xbc, 0xaf, ..] => Self::Other("7z"),
            [b'R', b'a', b'r', b'!', 0x1a, ..] => Self::Other("RAR"),
            [0x04, 0x22, 0x4d, 0x18, ..] => Self::Other("LZ4"),
            _ if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) => {
                // A text may hold the word there, but no zero byte, which pads a member's name.
                return head[..257].contains(&0).then_some(Self::Tar);
            }
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
            Self::Xz => "xz",
            Self::Bzip2 => "bzip2",
            Self::Zip => "zip",
            Self::Tar => "tar",
            Self::Other(name) => name,
        }
    }
}
