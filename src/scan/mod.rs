//! Finds thousands of literals in one pass, ignoring ASCII case.
//!
//! The scanner looks at every fourth position only. Wherever an anchor starts, one of its four pieces begins on such a
//! position. The pieces are hashed into a small filter, and the few samples that pass it are compared with the anchors
//! that they could belong to.

mod filter;

use std::ops::Range;

use logdoc_rules::pieces::{Piece, STRIDE, hash};

use filter::{BLOCK, Filter};

const BUCKET_BITS: u32 = 15;
/// The blocks that are filtered before any is verified, so that the filter's loop has no branch to mispredict.
const BATCH: usize = 16;

/// An immutable index of anchors, each with a tag of the caller's.
pub struct Scanner<T> {
    /// The anchors, end to end.
    text: Vec<u8>,
    anchors: Vec<(Range<u32>, T)>,
    filter: Filter,
    /// Where each bucket's pieces start in `pieces`.
    buckets: Vec<u32>,
    pieces: Vec<Piece>,
}

#[inline]
fn hash_at(bytes: &[u8], at: usize) -> u32 {
    let rest = &bytes[at..];
    hash(
        rest.first_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0))),
    )
}

fn bucket(hash: u32) -> usize {
    (hash >> (32 - BUCKET_BITS)) as usize
}

impl<T: Copy> Scanner<T> {
    /// Takes the anchors, and their pieces as a few sorted runs.
    pub fn new<'a>(given: impl Iterator<Item = (&'a str, T)>, mut pieces: Vec<Piece>) -> Self {
        let mut text = Vec::new();
        let keep = |(anchor, tag): (&str, T)| {
            text.extend_from_slice(anchor.as_bytes());
            ((text.len() - anchor.len()) as u32..text.len() as u32, tag)
        };
        let anchors = given.map(keep).collect();
        text.make_ascii_lowercase();
        pieces.sort();
        let mut buckets = vec![0; (1 << BUCKET_BITS) + 1];
        pieces.iter().for_each(|piece| buckets[bucket(piece.hash()) + 1] += 1);
        for index in 1..buckets.len() {
            buckets[index] += buckets[index - 1];
        }
        Self { text, anchors, filter: Filter::new(pieces.iter().map(|it| it.hash())), buckets, pieces }
    }

    /// Calls `found` with a position inside each occurrence, in order, for the positions in `range`.
    /// Ranges that adjoin at a line break, or at a multiple of four bytes, together miss nothing.
    pub fn scan(&self, text: &[u8], range: Range<usize>, mut found: impl FnMut(usize, T)) {
        let (mut start, mut passed) = (range.start, [0; BATCH]);
        let whole_blocks =
            |start| range.end.min(text.len().saturating_sub(STRIDE)).saturating_sub(start) / BLOCK;
        while let count @ 1.. = whole_blocks(start).min(BATCH) {
            self.filter.run(&text[start..], &mut passed[..count]);
            let mut blocks =
                (0..count).fold(0_u32, |bits, index| bits | u32::from(passed[index] != 0) << index);
            // One loop over the samples of all blocks, which is mispredicted once and not once a block.
            while blocks != 0 {
                let index = blocks.trailing_zeros() as usize % BATCH;
                let at = start + index * BLOCK + passed[index].trailing_zeros() as usize * STRIDE;
                passed[index] &= passed[index] - 1;
                blocks &= blocks - u32::from(passed[index] == 0);
                self.verify(text, at, &mut found);
            }
            start += count * BLOCK;
        }
        for at in (start..range.end).step_by(STRIDE).filter(|at| self.filter.passes(hash_at(text, *at))) {
            self.verify(text, at, &mut found);
        }
    }

    #[inline]
    fn verify(&self, text: &[u8], at: usize, found: &mut impl FnMut(usize, T)) {
        let hash = hash_at(text, at);
        let range = self.buckets[bucket(hash)] as usize..self.buckets[bucket(hash) + 1] as usize;
        for piece in self.pieces[range].iter().filter(|piece| piece.hash() == hash) {
            let (span, tag) = &self.anchors[piece.anchor()];
            let anchor = &self.text[span.start as usize..span.end as usize];
            let there =
                at.checked_sub(piece.offset()).and_then(|start| text.get(start..start + anchor.len()));
            if there.is_some_and(|there| is_same(there, anchor)) {
                // An anchor may begin with the break before its line.
                found(at + usize::from(piece.offset() == 0), *tag);
            }
        }
    }
}

/// Most candidates differ at an end, which one comparison of words shows.
#[inline]
fn is_same(text: &[u8], anchor: &[u8]) -> bool {
    let word =
        |bytes: Option<&[u8; 8]>| bytes.map_or(0, |it| u64::from_le_bytes(*it) | 0x2020_2020_2020_2020);
    (word(text.first_chunk()) ^ word(anchor.first_chunk()))
        | (word(text.last_chunk()) ^ word(anchor.last_chunk()))
        == 0
        && (text == anchor || text.eq_ignore_ascii_case(anchor))
}

#[cfg(test)]
mod tests {
    use logdoc_rules::pieces;
    use logdoc_rules::rarity::Common;
    use proptest::prelude::*;

    use super::*;

    fn scanner<'a>(anchors: impl Iterator<Item = &'a str> + Clone) -> Scanner<usize> {
        Scanner::new(anchors.clone().zip(0..), pieces::of(anchors.enumerate(), &Common::new([].into_iter())))
    }

    #[test]
    fn an_anchor_that_begins_with_a_break_is_found_in_its_own_line() {
        for before in 0..8 {
            let (text, mut places) = (format!("{}\ntorch==2", "x".repeat(before)), Vec::new());
            scanner(["\ntorch=="].into_iter()).scan(text.as_bytes(), 0..text.len(), |at, _| places.push(at));
            assert!(matches!(places[..], [at] if at > before), "{places:?} after {before} bytes");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_finds_what_a_plain_search_finds(
            anchors in prop::collection::vec("[ab]{8,14}", 1..20),
            text in "([abAB]{0,90}[ -~]){0,200}",
        ) {
            let mut counts = vec![0; anchors.len()];
            scanner(anchors.iter().map(String::as_str)).scan(text.as_bytes(), 0..text.len(), |_, tag| counts[tag] += 1);
            let plain = |anchor: &String| {
                text.as_bytes().windows(anchor.len()).filter(|there| there.eq_ignore_ascii_case(anchor.as_bytes())).count()
            };
            prop_assert_eq!(counts, anchors.iter().map(plain).collect::<Vec<_>>());
        }
    }
}
