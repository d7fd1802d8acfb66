//! Joins the records into which Kubernetes' CRI and GitLab split a line that was long or written in pieces.

use memchr::memmem;

use super::{Editor, contains, lines_with};
use crate::search::find_all;
use crate::unwrap::prefix_length;

/// How far into a line its record's header can end, behind other prefixes.
const HEADER: usize = 256;

pub fn join(editor: &mut Editor) {
    cri(editor);
    gitlab(editor);
}

/// Whether the line is nothing but prefixes up to `end`.
fn is_header(text: &[u8], line_start: usize, end: usize) -> bool {
    end - line_start <= HEADER && prefix_length(&text[line_start..end]) == end - line_start
}

/// `TIME stderr P text` is continued by the stream's next record.
fn cri(editor: &mut Editor) {
    let text = editor.text;
    let is_partial = |at: &usize| matches!(text.get(at + 4..at + 10), Some(b"err P " | b"out P "));
    for at in find_all(text, " std").filter(is_partial) {
        let reach = at.saturating_sub(HEADER);
        let start = memchr::memrchr2(b'\n', b'\r', &text[reach..at]).map_or(reach, |found| reach + found + 1);
        if !is_header(text, start, at + 10) {
            continue;
        }
        let Some(end) = memchr::memchr(b'\n', &text[at..]).map(|found| at + found) else { return };
        let next = &text[end..text.len().min(end + HEADER)];
        if let Some(found) = memmem::find(next, &text[at..at + 8]).filter(|found| found + 10 <= next.len()) {
            editor.replace(at + 8..at + 9, b"F");
            editor.remove(end - usize::from(text[end - 1] == b'\r')..end + found + 10);
        }
    }
}

/// `TIME 01E+text` continues the stream's last record.
fn gitlab(editor: &mut Editor) {
    let text = editor.text;
    let is_mark = |at: &usize| matches!(text[..*at], [.., b'Z', b' ', b'0'..=b'9', b'0'..=b'9', b'O' | b'E']);
    for line in lines_with(text, memchr::memchr_iter(b'+', text).filter(is_mark)) {
        let Some(mark) =
            (line.start..line.end.min(line.start + HEADER)).find(|at| text[*at] == b'+' && is_mark(at))
        else {
            continue;
        };
        let end =
            text[..line.start].iter().rposition(|byte| !matches!(byte, b'\n' | b'\r')).map_or(0, |at| at + 1);
        let start = memchr::memrchr2(b'\n', b'\r', &text[..end]).map_or(0, |at| at + 1);
        let previous = &text[start..end.min(start + HEADER)];
        let is_same_stream = memmem::find(previous, &text[mark - 5..mark]).is_some();
        // A section's marker ends with a carriage return, after which the terminal shows only what follows.
        if is_same_stream && is_header(text, line.start, mark + 1) && !contains(previous, "section_") {
            editor.remove(end..mark + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::check;

    const TIME: &str = "2026-03-02T14:42:21.042233Z";

    #[test]
    fn cri_marks_the_record_that_is_continued() {
        check(
            format!(
                "{TIME} stderr P out of m\n{TIME} stderr P emo\n{TIME} stderr F ry\n{TIME} stderr F next\n"
            ),
            &format!("{TIME} stderr F out of memory\n{TIME} stderr F next\n"),
        );
    }

    #[test]
    fn gitlab_marks_the_record_that_continues() {
        check(
            format!("{TIME} 01E KeyError\n{TIME} 01E+: 3\n{TIME} 01O+done\n"),
            &format!("{TIME} 01E KeyError: 3\n{TIME} 01O+done\n"),
        );
    }
}
