//! Backslash escapes, as JSON and Python write them, and tracebacks that a logger put on one line with them.

use std::ops::Range;

use super::{Editor, contains, lines_with};
use crate::search::find_all;

/// A line this long is a piece of an escaped text if it has an escaped line break every so often.
const GIANT: usize = 4096;
const EVERY: usize = 1024;

/// The character that `text` begins with an escape of, and that escape's length.
fn escape(text: &[u8]) -> Option<(char, usize)> {
    let hex = |range: Range<usize>| u16::from_str_radix(str::from_utf8(text.get(range)?).ok()?, 16).ok();
    Some(match text.get(1)? {
        b'n' | b'r' => ('\r', if text[1..].starts_with(b"r\\n") { 4 } else { 2 }),
        b't' => ('\t', 2),
        b'b' => ('\x08', 2),
        plain @ (b'"' | b'\'' | b'\\' | b'/') => (char::from(*plain), 2),
        b'x' => (char::from(u8::try_from(hex(2..4)?).ok().filter(u8::is_ascii)?), 4),
        b'u' => {
            let second = hex(8..12).filter(|_| text[6..].starts_with(b"\\u"));
            let found = char::decode_utf16([hex(2..6)?].into_iter().chain(second)).next()?;
            let found = found.unwrap_or(char::REPLACEMENT_CHARACTER);
            (found, 6 * found.len_utf16())
        }
        _ => return None,
    })
}

/// Replaces each escape in `range`.
pub fn unescape(editor: &mut Editor, range: Range<usize>) {
    let (text, mut at) = (&editor.text[..range.end], range.start);
    while let Some(start) = memchr::memchr(b'\\', &text[at..]).map(|found| at + found) {
        at = start + 1;
        if let Some((plain, length)) = escape(&text[start..]) {
            at = start + length;
            editor.replace(
                start..at,
                if plain == '\n' { '\r' } else { plain }.encode_utf8(&mut [0; 4]).as_bytes(),
            );
        }
    }
}

/// Whether `text` has an escaped line break, and not only an escaped backslash before an `n`.
pub fn has_break(text: &[u8]) -> bool {
    let is_escape =
        |at: usize| text[..at].iter().rev().take(8).take_while(|byte| **byte == b'\\').count() % 2 == 0;
    memchr::memchr_iter(b'\\', text).any(|at| matches!(text.get(at + 1), Some(b'n' | b'r')) && is_escape(at))
}

pub fn unfold(editor: &mut Editor) {
    let text = editor.text;
    let is_break = |at: &usize| text[*at..].starts_with(b"\\n") || text[*at..].starts_with(b"#012");
    for range in lines_with(text, memchr::memchr2_iter(b'\\', b'#', text).filter(is_break)) {
        let line = &text[range.clone()];
        let breaks = |spelt| find_all(line, spelt).map(|at| range.start + at);
        // syslog writes a control character as its octal number.
        if ["call last):#012", "#012  File "].iter().any(|it| contains(line, it)) {
            breaks("#012").for_each(|at| editor.break_line(at..at + 4));
        } else if !(["call last):\\", "\\n  File "].iter().any(|it| contains(line, it))
            || line.len() >= GIANT && breaks("\\n").count() >= line.len() / EVERY)
        {
        } else if find_all(line, ":\\").any(|at| is_drive(line, at)) {
            // Only the line breaks were escaped, and `\nn` or `\torch` is a folder.
            let is_folder = |at: &usize| text.get(at + 2).is_some_and(u8::is_ascii_lowercase);
            breaks("\\n").filter(|at| !is_folder(at)).for_each(|at| editor.break_line(at..at + 2));
        } else {
            unescape(editor, range.clone());
        }
    }
}

/// Whether the colon at `at` is that of `"C:\folder`, with its backslash single.
fn is_drive(line: &[u8], at: usize) -> bool {
    matches!(line[..at], [.., b'"', b'A'..=b'Z' | b'a'..=b'z']) && line.get(at + 2) != Some(&b'\\')
}

#[cfg(test)]
mod tests {
    use super::super::check;

    const TRACEBACK: &str =
        "Traceback (most recent call last):¶  File \"C:\\nn\\a.py\", line 1¶KeyError: 'a'";

    #[test]
    fn a_traceback_on_one_line_gets_its_lines_back() {
        let escaped = |text: &str| text.replace('\\', "\\\\").replace('¶', "\\n").replace('\'', "\\'");
        for line in [
            TRACEBACK.replace('¶', "#012"),
            TRACEBACK.replace('¶', "\\n"),
            escaped(TRACEBACK),
            escaped(&escaped(TRACEBACK)),
        ] {
            check(format!("task failed: {line}\n"), &format!("task failed: {TRACEBACK}\n"));
        }
    }

    #[test]
    fn source_code_keeps_its_escapes() {
        let source = "    raise RuntimeError(\"CUDA error:\\nout of memory\")\n";
        check(source, source);
    }
}
