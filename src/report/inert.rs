//! What a terminal or a CI runner would obey, and how it is defused. Every format passes its text through here.

use std::fmt::Write;

/// Controls, and characters that reorder text, break a line, hide inside a token or are not allowed in XML.
fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}')
        || matches!(c, '\u{e0000}'..='\u{e007f}')
}

/// Whether `c` after `before` completes a token that is obeyed anywhere in a line.
fn completes_token(before: &str, c: char) -> bool {
    match c {
        // GitHub's `##[`, Azure's `##vso[` and TeamCity's `##teamcity[`.
        '[' => before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).ends_with("##"),
        // GitLab folds its log at these.
        ':' => before.ends_with("section_start") || before.ends_with("section_end"),
        // GitLab links the file that a test's output names after this.
        '|' => before.ends_with("[[ATTACHMENT"),
        _ => false,
    }
}

/// Whether a line that starts with `text` needs a visible prefix. GitHub's runner obeys `::` however far it
/// is indented, and the others fold Buildkite's log.
pub fn opens_command(text: &str) -> bool {
    ["::", "~~~", "^^^"].iter().any(|it| text.trim_start().starts_with(it))
}

/// `text` on one line, with nothing left in it that a terminal or a CI runner would obey in mid-line.
pub fn inert(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if completes_token(&safe, c) {
            safe.push(' ');
        }
        safe.push(if is_hidden(c) { char::REPLACEMENT_CHARACTER } else { c });
    }
    safe
}

/// The same JSON, with a `\u` escape wherever a terminal or a CI runner would obey a string in it.
///
/// ```
/// assert_eq!(logdoc::report::inert_json("[\"##[error]\"]"), "[\"##\\u005berror]\"]");
/// ```
pub fn inert_json(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        // What lies below a space is already escaped in a string, so here it is layout.
        if c >= ' ' && is_hidden(c) || completes_token(&safe, c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(safe, "\\u{unit:04x}");
            }
        } else {
            safe.push(c);
        }
    }
    safe
}
