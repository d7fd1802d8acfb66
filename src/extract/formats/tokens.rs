//! Small parsers that several formats share.

use nom::bytes::complete::take_while1;
use nom::character::complete::{alphanumeric1, char, digit1, one_of};
use nom::combinator::{opt, recognize, verify};
use nom::multi::{many0_count, many1_count};
use nom::{IResult, Parser};

/// Numbers and dots: `11.6.124`.
pub fn dotted(text: &str) -> IResult<&str, &str> {
    recognize((digit1, many0_count((char('.'), digit1)))).parse(text)
}

/// A package's version, which has a dot: `2.1.0a0+git49444c3`, `8.6.1.post1`.
pub fn version(text: &str) -> IResult<&str, &str> {
    let numbers = (digit1, many1_count((char('.'), digit1)));
    let stage = verify(alphanumeric1, |word: &str| word.starts_with("post") || word.starts_with("dev"));
    let local = (char('+'), alphanumeric1, many0_count((one_of("._"), alphanumeric1)));
    recognize((numbers, opt(alphanumeric1), many0_count((char('.'), stage)), opt(local))).parse(text)
}

/// A distribution's name.
pub fn distribution(text: &str) -> IResult<&str, &str> {
    let name = take_while1(|c: char| c.is_ascii_alphanumeric() || "-_.".contains(c));
    verify(name, |name: &str| name.len() <= 64 && name.starts_with(|c: char| c.is_ascii_alphabetic()))
        .parse(text)
}

/// The text after each occurrence of `marker`.
pub fn after_each<'a>(text: &'a str, marker: &'a str) -> impl Iterator<Item = &'a str> {
    crate::search::find_all(text.as_bytes(), marker).map(move |at| &text[at + marker.len()..])
}

fn is_separator(c: char) -> bool {
    matches!(c, ' ' | '"' | '\'' | '`' | '(' | ')' | ',' | ';' | '<' | '>' | '[' | ']')
}

/// The words of a line, without the quotes and punctuation around them.
pub fn bare_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator).map(|word| word.trim_end_matches(['.', ':'])).filter(|word| !word.is_empty())
}
