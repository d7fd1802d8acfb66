//! Finds a short literal in a line. `memmem` prepares a searcher for each call, which costs more than a line does.

/// From this length on, a text repays a prepared searcher.
const LONG: usize = 2048;

pub fn find(text: &[u8], literal: &str) -> Option<usize> {
    let literal = literal.as_bytes();
    let is_plain = |byte: &u8| *byte == b' ' || byte.is_ascii_lowercase();
    if text.len() >= LONG || literal.is_empty() {
        return memchr::memmem::find(text, literal);
    }
    let key = literal.iter().position(|byte| !is_plain(byte)).unwrap_or(literal.len() / 2);
    memchr::memchr_iter(literal[key], text.get(key..)?).find(|at| text[*at..].starts_with(literal))
}

/// Each occurrence that does not overlap the one before it.
pub fn find_all<'a>(text: &'a [u8], literal: &'a str) -> impl Iterator<Item = usize> + use<'a> {
    let (mut from, finder) = (0, (text.len() >= LONG).then(|| memchr::memmem::Finder::new(literal)));
    std::iter::from_fn(move || {
        let rest = text.get(from..)?;
        let at = from + finder.as_ref().map_or_else(|| find(rest, literal), |finder| finder.find(rest))?;
        from = at + literal.len().max(1);
        Some(at)
    })
}

pub fn contains(text: &[u8], literal: &str) -> bool {
    find(text, literal).is_some()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_finds_what_the_standard_library_finds(text in "[a B]{0,9}|[a B]{0,3000}", literal in "[a B]{1,4}") {
            let standard: Vec<_> = text.match_indices(&literal).map(|(at, _)| at).collect();
            prop_assert_eq!(super::find_all(text.as_bytes(), &literal).collect::<Vec<_>>(), standard);
        }
    }
}
