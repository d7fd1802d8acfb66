//! Takes a logger's prefix off the lines of a traceback, whatever its form: the header shows what it looks like.

use super::{Editor, HEADER, lines};
use crate::search::find_all;
use crate::unwrap::prefix_length;

const LONGEST_PREFIX: usize = 256;
/// The lines from the error on that lose their prefix too: its message, and the words that chain it to another.
const AFTER_STACK: usize = 5;

/// The length of the start of `line` that is `model` but for its numbers and padding.
fn like(mut model: &[u8], line: &[u8]) -> Option<usize> {
    let run = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b' ').count();
    let mut at = 0;
    while let Some(byte) = model.first() {
        let (own, other) = if run(model) > 0 {
            (run(model), run(&line[at..]))
        } else {
            (1, usize::from(line.get(at) == Some(byte)))
        };
        if other == 0 {
            return None;
        }
        (model, at) = (&model[own..], at + other);
    }
    Some(line[..at].trim_ascii_end().len())
}

pub fn strip(editor: &mut Editor) {
    let (text, mut done) = (editor.text, 0);
    for header in find_all(text, HEADER) {
        let reach = header.saturating_sub(LONGEST_PREFIX);
        let start = memchr::memrchr2(b'\n', b'\r', &text[reach..header]).map_or(reach, |at| reach + at + 1);
        let lead = &text[start..header];
        let model = lead[prefix_length(lead)..].trim_ascii();
        // An exception group draws its own margin.
        if header < done || !model.iter().any(u8::is_ascii_alphanumeric) {
            continue;
        }
        let (mut has_frames, mut left) = (false, AFTER_STACK);
        for line in lines(&text[header..]).skip(1).map(|line| header + line.start..header + line.end) {
            let row = &text[line.clone()];
            let known = prefix_length(row);
            let known = known + row[known..].iter().take_while(|byte| **byte == b' ').count();
            let Some(end) = like(model, &row[known..]).map(|length| known + length) else { break };
            let rest = row[end..].strip_prefix(b" ").unwrap_or(&row[end..]);
            let is_frame = rest.trim_ascii_start().starts_with(b"File \"");
            has_frames |= is_frame || rest.is_empty() && has_frames;
            left = if is_frame { AFTER_STACK + 1 } else { left - usize::from(!rest.starts_with(b" ")) };
            if !has_frames || left == 0 || rest.starts_with(HEADER.as_bytes()) {
                break;
            }
            editor.remove(line.start + known..line.end - rest.len());
            done = line.end;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{HEADER, check};

    #[test]
    fn an_unknown_prefix_comes_off_a_traceback() {
        for prefix in ["[2026-03-02, 14:42:# UTC] {subprocess.py:93} INFO - ", "worker-0: ", "12.#s # "] {
            let lines = [&format!("{HEADER}:"), "  File \"a.py\", line 1", "    f()", "KeyError: 3"];
            let log: String = lines
                .iter()
                .zip(8..)
                .map(|(line, n)| format!("{}{line}\n", prefix.replace('#', &n.to_string())))
                .collect();
            check(log, &format!("{}{}\n", prefix.replace('#', "8"), lines.join("\n")));
        }
    }

    #[test]
    fn words_before_a_header_are_no_prefix() {
        let log = format!("Failed: {HEADER}:\n  File \"a.py\", line 1\nFailed: 3\n");
        check(&log, &log);
    }
}
