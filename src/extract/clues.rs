//! Finds in one pass which formats a closely read line could be for.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::formats::FORMATS;

/// Every format's clues, and a bit for the format of each.
static CLUES: LazyLock<(AhoCorasick, Vec<u32>)> = LazyLock::new(|| {
    let all = FORMATS
        .iter()
        .enumerate()
        .flat_map(|(index, format)| format.clues.iter().map(move |clue| (clue, 1 << index)));
    let (clues, bits): (Vec<&&str>, _) = all.unzip();
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).prefilter(false).kind(Some(AhoCorasickKind::DFA));
    (builder.build(clues).expect("there are few clues"), bits)
});

/// A bit for each format that has no clues, or one in `text`.
pub fn formats_for(text: &str) -> u32 {
    let (searcher, bits) = &*CLUES;
    let unconditional =
        FORMATS.iter().rev().fold(0, |all, format| all << 1 | u32::from(format.clues.is_empty()));
    searcher
        .find_overlapping_iter(text)
        .fold(unconditional, |all, found| all | bits[found.pattern().as_usize()])
}
