//! Any text as one line of Markdown in which nothing acts.
//!
//! Forges find mentions, references and addresses after they have undone backslash escapes, and only code is
//! safe from that. Each forge adds syntax of its own, so a word goes into a code span unless it is known to be plain.

use crate::report::inert;

/// So that no one string can crowd out the rest of a report.
const MOST_CHARACTERS: usize = 1500;
/// From this length, a run of hexadecimal digits may be linked as a commit.
const SHORTEST_HASH: usize = 7;

/// `text`, inert and of bounded length.
pub fn bounded(text: &str) -> String {
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => inert(&text[..end]) + "…",
        None => inert(text),
    }
}

/// More backticks than any run of them in `text`, and at least `least`.
pub fn backticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

pub fn code(text: &str) -> String {
    span(&bounded(text))
}

fn span(text: &str) -> String {
    let (ticks, pad) = (backticks(text, 1), if text.contains('`') || text.is_empty() { " " } else { "" });
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

pub fn prose(text: &str) -> String {
    let text = bounded(text);
    let (mut rest, mut words) = (text.trim(), Vec::new());
    while !rest.is_empty() {
        let (written, after) = quoted_phrase(rest).unwrap_or_else(|| {
            let (first, after) = rest.split_once(' ').unwrap_or((rest, ""));
            (word(first), after)
        });
        words.push(written);
        rest = after.trim_start_matches(' ');
    }
    let mut line = words.join(" ");
    // `1.` would open a list.
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_digits.starts_with(['.', ')']) && after_digits[1..].chars().next().is_none_or(|c| c == ' ') {
        line.insert(line.len() - after_digits.len(), '\\');
    }
    line
}

fn is_closing(c: char) -> bool {
    ".,;:?)\"'".contains(c)
}

/// A phrase that the text itself sets in backticks, and what follows it.
fn quoted_phrase(text: &str) -> Option<(String, &str)> {
    let (phrase, after) = text.strip_prefix('`')?.split_once('`')?;
    let (tail, after) = after.split_once(' ').unwrap_or((after, ""));
    (!phrase.is_empty() && tail.chars().all(is_closing)).then(|| (span(phrase) + tail, after))
}

/// The punctuation of the sentence stays outside the span.
fn word(word: &str) -> String {
    let (head, body) = word.split_at(word.len() - word.trim_start_matches(['(', '"', '\'']).len());
    let mut core = body.trim_end_matches(is_closing);
    let unclosed = core.matches('(').count().saturating_sub(core.matches(')').count());
    // A call's last argument may be a string.
    let quote =
        usize::from(unclosed > 0 && ["\")", "')"].iter().any(|it| body[core.len()..].starts_with(it)));
    let closers = body[core.len() + quote..].bytes().take(unclosed).take_while(|byte| *byte == b')').count();
    core = &body[..core.len() + quote + closers];
    match core {
        "" => span(word),
        _ if is_plain(core) => word.into(),
        _ => format!("{head}{}{}", span(core), &body[core.len()..]),
    }
}

fn is_plain(word: &str) -> bool {
    let is_name = |part: &str| {
        let is_hash = part.split(|c: char| !c.is_ascii_hexdigit()).any(|run| run.len() >= SHORTEST_HASH);
        !part.is_empty() && !is_hash && part.chars().all(|c| c.is_ascii_alphanumeric())
    };
    let is_digits = |part: &str| is_name(part) && part.bytes().all(|byte| byte.is_ascii_digit());
    let number = word.strip_suffix('%').unwrap_or(word);
    // Four parts would be an address.
    let is_number = number.split(['.', ',']).count() <= 3 && number.split(['.', ',']).all(is_digits);
    // A digit after a hyphen makes a reference, as in GH-12.
    let mut parts = word.split(['-', '\'']);
    let is_word = parts.next().is_some_and(is_name)
        && parts.all(|part| is_name(part) && !part.starts_with(|c: char| c.is_ascii_digit()));
    is_number || is_word || ["·", "…"].contains(&word)
}

#[cfg(test)]
mod tests {
    use super::prose;

    #[test]
    fn only_what_could_act_becomes_code() {
        for (text, expected) in [
            ("The job's set-up holds 1.5 GiB (97%).", "The job's set-up holds 1.5 GiB (97%)."),
            ("Ask @all about #12, GH-3 (or a.io).", "Ask `@all` about `#12`, `GH-3` (or `a.io`)."),
            ("Move it (with x.to(device)), then", "Move it (with `x.to(device)`), then"),
            ("Call set(\"fork\").", "Call `set(\"fork\")`."),
            ("The check `a == 4`, and a`b", "The check `a == 4`, and `` a`b ``"),
            ("1. deadbeef :)", "1\\. `deadbeef` `:)`"),
        ] {
            assert_eq!(prose(text), expected);
        }
    }
}
