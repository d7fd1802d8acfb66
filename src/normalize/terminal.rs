//! Removes what was meant for a terminal: escape sequences, as they are or spelt out, and zero bytes.

use super::Editor;

const ESCAPE: u8 = 0x1b;
/// The longest escape sequence that is removed whole.
const LONGEST: usize = 2048;
/// What editors, syslog, reprs and web pages make of the escape character.
const SPELLINGS: [&str; 9] = ["^[", "\\x1b", "\\x1B", "\\033", "#033", "\\u001b", "\u{fffd}", "←", "␛"];

/// Zero bytes are the holes of a file that was truncated under its writer, or UTF-16 that was appended to UTF-8.
pub fn strip_controls(editor: &mut Editor) {
    let (text, mut at) = (editor.text, 0);
    while let Some(found) = memchr::memchr2(ESCAPE, 0, &text[at..]) {
        let (start, rest) = (at + found, &text[at + found..]);
        if rest[0] == 0 {
            at = start + rest.iter().position(|byte| *byte != 0).unwrap_or(rest.len());
            // UTF-16's byte-order mark, before its first letter.
            if start >= 3 && text[start - 3..start - 1] == [0xff, 0xfe] {
                editor.remove(start - 3..start - 1);
            }
            editor.remove(start..at);
            continue;
        }
        at = start + sequence_length(&rest[..rest.len().min(LONGEST)]).unwrap_or(1);
        // Progress displays move the cursor up or to the margin where others print a carriage return.
        let moves = rest.get(1) == Some(&b'[') && matches!(text[at - 1], b'A' | b'F' | b'G');
        editor.replace(start..at, if moves { b"\r" } else { b"" });
    }
}

fn sequence_length(bytes: &[u8]) -> Option<usize> {
    let body = bytes.get(2..)?;
    match bytes[1] {
        b'[' => {
            let end = body.iter().position(|byte| !(0x20..0x40).contains(byte))?;
            (0x40..0x7f).contains(&body[end]).then_some(end + 3)
        }
        // Titles, links and Buildkite's time stamps run to a bell or to the next escape.
        b']' | b'_' => {
            let end = body.iter().position(|byte| *byte < 0x20)?;
            [(0x07, end + 3), (ESCAPE, end + 2)]
                .into_iter()
                .find(|(last, _)| *last == body[end])
                .map(|it| it.1)
        }
        b'(' | b')' => body.first().filter(|it| it.is_ascii_alphanumeric()).map(|_| 3),
        b'\\' | b'7' | b'8' | b'=' | b'>' | b'M' => Some(2),
        _ => None,
    }
}

/// Colour codes whose escape character was made visible or dropped: `^[[31m`, `[0;31m`.
pub fn strip_spelt_colours(editor: &mut Editor) {
    let text = editor.text;
    for start in memchr::memchr_iter(b'[', text) {
        let rest = &text[start + 1..];
        let length = rest.iter().take(24).take_while(|byte| byte.is_ascii_digit() || **byte == b';').count();
        if length == 0 || rest.get(length) != Some(&b'm') {
            continue;
        }
        let spelt = SPELLINGS.iter().find(|it| text[..start].ends_with(it.as_bytes())).map(|it| it.len());
        // `[5m]` and `[12m 3s]` are durations.
        let is_colour = matches!(rest[..length], [b'0' | b'1'] | [b'0', b'0'] | [b'3' | b'9', _])
            || rest[..length].contains(&b';');
        let is_duration = rest[length + 1..].iter().find(|byte| **byte != b' ').is_some_and(|it| *it == b']');
        if spelt.is_some() || is_colour && !is_duration {
            editor.remove(start - spelt.unwrap_or(0)..start + length + 2);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::check;

    #[test]
    fn colours_and_links_go() {
        check("\x1b[1;31mCUDA\x1b(B\x1b[m error: 25°C", "CUDA error: 25°C");
        check("\x1b]8;;file:///a\x1b\\a.py\x1b]8;;\x07:3", "a.py:3");
    }

    #[test]
    fn a_broken_sequence_takes_no_line_break_with_it() {
        check("a\x1b[3\nb\x1b]title\nc\x1b", "a[3\nb]title\nc");
    }

    #[test]
    fn a_redrawn_line_is_a_new_one() {
        check("pulling 3%\x1b[2K\x1b[1GError: no space", "pulling 3%¶Error: no space");
    }

    #[test]
    fn colours_go_however_they_are_spelt_and_durations_stay() {
        check("^[[31mKeyError#033[0m: [0;32m'a'\u{fffd}[39m [30m] [12m 3s]", "KeyError: 'a' [30m] [12m 3s]");
    }

    #[test]
    fn utf_16_that_was_appended_is_read() {
        check(b"one\n\xff\xfet\0w\0o\0\n\0", "one\ntwo\n");
    }
}
