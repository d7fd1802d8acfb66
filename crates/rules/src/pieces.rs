//! The pieces of an anchor that the scanner looks for, and their hashes.
//!
//! The scanner samples eight bytes at every fourth position. So an anchor gives four pieces, one for each alignment.

use crate::rarity::Common;

/// The distance between two samples.
pub const STRIDE: usize = 4;
/// The bits of a sample that count: five bytes without their case, and a few bits of the other three. Those are few
/// enough to list every value of, for a piece that runs past the end of a short anchor.
pub const MASK: u64 = 0x0303_07df_dfdf_dfdf;
/// What each half of a sample is multiplied by.
pub const MULTIPLIERS: [u32; 2] = [0x9e37_79b1, 0x85eb_ca6b];

/// Hashes a sample, by halves since that is what vector lanes hold.
#[inline]
pub fn hash(sample: [u8; 8]) -> u32 {
    let kept = u64::from_le_bytes(sample) & MASK;
    (kept as u32)
        .wrapping_mul(MULTIPLIERS[0])
        .wrapping_add(((kept >> 32) as u32).wrapping_mul(MULTIPLIERS[1]))
}

/// A hash, an anchor's index, and where in that anchor the piece starts. Pieces order by their hashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Piece(pub u64);

#[expect(missing_docs, reason = "each gives the part that it is named for")]
impl Piece {
    #[inline]
    pub fn hash(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    pub fn anchor(self) -> usize {
        (self.0 as u32 >> 8) as usize
    }

    #[inline]
    pub fn offset(self) -> usize {
        usize::from(self.0 as u8)
    }
}

/// The pieces of some anchors, each given with its index, in order.
///
/// # Panics
/// If an anchor is shorter than [`crate::MIN_ANCHOR`].
pub fn of<'a>(anchors: impl Iterator<Item = (usize, &'a str)>, common: &Common) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (index, anchor) in anchors {
        assert!(anchor.len() >= crate::MIN_ANCHOR, "the anchor {anchor:?} is too short");
        let anchor = &anchor.as_bytes()[..anchor.len().min(u8::MAX.into())];
        for offset in common.rarest_pieces(anchor) {
            let known = &anchor[offset..anchor.len().min(offset + 8)];
            let sample = u64::from_le_bytes(std::array::from_fn(|at| known.get(at).copied().unwrap_or(0)));
            let free = MASK & u64::MAX.checked_shl(8 * known.len() as u32).unwrap_or(0);
            let fillings =
                std::iter::successors(Some(free), |bits| bits.checked_sub(1).map(|less| less & free));
            let place = (index << 8 | offset) as u64;
            pieces.extend(
                fillings.map(|bits| Piece(u64::from(hash((sample | bits).to_le_bytes())) << 32 | place)),
            );
        }
    }
    pieces.sort_unstable();
    pieces.dedup();
    pieces
}
