//! Tells an error that a program noted and went on from, or that a person retells, by the words around it.

use std::ops::Range;

use crate::search::{contains, find_all};

/// How loggers and Python's `warnings` label a record that is no failure. NCCL's `WARN` is its only level for errors.
const LEVELS: [&str; 13] = [
    "Warning: ",
    "warning: ",
    "WARNING",
    "[WARN]",
    "[W:",
    "[warn",
    "level=WARN",
    "level=warn",
    "DEBUG",
    "SKIPPED",
    "level=debug",
    "[INFO]",
    " INFO ",
];
/// What a program says as it carries on.
const SEQUELS: [&str; 7] =
    ["falling back", "fall back to", "retrying", "will retry", "skipping", "ignoring", "continuing"];

/// Whether the error at `span` of `text` was logged below the level of an error, or passed over.
pub fn is_noted(text: &str, span: Range<usize>) -> bool {
    let (head, tail) = (text.get(..span.end).unwrap_or(text), text.get(span.end..).unwrap_or(""));
    let tail = tail.to_ascii_lowercase();
    head.starts_with("WARN ")
        || LEVELS.iter().any(|level| contains(head.as_bytes(), level))
        || SEQUELS.iter().any(|sequel| tail.contains(sequel))
}

/// Whether a person is speaking. glog's `I` is followed by a file.
pub fn is_first_person(text: &str) -> bool {
    let is_word = |at: &usize| *at == 0 || text.as_bytes()[at - 1] == b' ';
    let next = |at: usize| text[at + 2..].bytes().take_while(|byte| *byte != b' ');
    find_all(text.as_bytes(), "I ").filter(is_word).any(|at| next(at).all(|byte| byte.is_ascii_lowercase()))
}
