//! Joins what Rich wrapped to fit its boxes and columns: a frame's path, a panel's message, a log record.

use std::ops::Range;

use memchr::memmem;

use super::{Editor, contains, lines};

const SIDE: &[u8] = "│".as_bytes();
/// The levels, as the handler pads them.
const LEVELS: [&str; 5] = ["ERROR    ", "CRITICAL ", "WARNING  ", "INFO     ", "DEBUG    "];

pub fn join(editor: &mut Editor) {
    let text = editor.text;
    let has_boxes = contains(text, "│ ");
    if !has_boxes && !LEVELS.iter().any(|level| contains(text, level)) {
        return;
    }
    let (mut open, mut in_error_panel): (Option<Open>, _) = (None, false);
    for line in lines(text) {
        let row = &text[line.clone()];
        if let Some(rest) = open.as_ref().and_then(|it| it.rest(text, line.clone()).zip(Some(it))) {
            let (rest, above) = rest;
            let joint = if above.is_full
                && !text[rest.clone()].starts_with(b"in ")
                && &text[rest.clone()] != b"in"
                && !text[..above.end].ends_with(b" in")
            {
                ""
            } else {
                " "
            };
            editor.replace(above.end..rest.start, joint.as_bytes());
            let is_full = above.column.is_none() && !in_error_panel && line.end - rest.end <= 4;
            open = Some(Open { end: rest.end, is_full, column: above.column });
            continue;
        }
        if has_boxes && contains(row, "╭─") {
            in_error_panel = contains(row, "─ Error ─");
        }
        open = match inside_box(text, line.clone()) {
            Some(inside) if in_error_panel || is_path(&text[inside.clone()]) => Some(Open {
                is_full: !in_error_panel && line.end - inside.end <= 4,
                end: inside.end,
                column: None,
            }),
            Some(_) => None,
            None => record(text, line),
        };
    }
}

/// Text that the next row may continue.
struct Open {
    end: usize,
    /// Whether it reaches the box's side, and so may end inside a word.
    is_full: bool,
    /// Where a log record's message starts. Nothing for a row of a box.
    column: Option<usize>,
}

impl Open {
    fn rest(&self, text: &[u8], line: Range<usize>) -> Option<Range<usize>> {
        let Some(column) = self.column else { return inside_box(text, line) };
        let row = text[line.clone()].trim_ascii_end();
        let (indent, rest) = row.split_at_checked(column)?;
        let is_traceback =
            ["Traceback (most", "╭", "│", "╰"].iter().any(|it| rest.starts_with(it.as_bytes()));
        (indent.trim_ascii().is_empty() && rest.first()? != &b' ' && !is_traceback)
            .then_some(line.start + column..line.start + row.len())
    }
}

fn is_path(text: &[u8]) -> bool {
    matches!(text, [b'/' | b'~' | b'.', ..] | [_, b':', b'\\', ..])
}

/// The text of a box's row that starts right at its side, as source code and nested boxes do not.
fn inside_box(text: &[u8], line: Range<usize>) -> Option<Range<usize>> {
    let row = text[line.clone()].trim_ascii_end().strip_suffix(SIDE)?;
    let start = memmem::find(row, "│ ".as_bytes())? + SIDE.len() + 1;
    let is_text = row.get(start).is_some_and(u8::is_ascii_graphic) && !contains(&row[start..], "│");
    is_text.then(|| line.start + start..line.start + row.trim_ascii_end().len())
}

/// `[12:00:01] ERROR    the message     train.py:12`, up to the end of its message.
fn record(text: &[u8], line: Range<usize>) -> Option<Open> {
    let row = text[line.clone()].trim_ascii_end();
    row.last().filter(|byte| byte.is_ascii_digit())?;
    let place = row.rsplit(|byte| *byte == b' ').next().filter(|it| contains(it, ".py:"))?;
    let head = &row[..row.len().min(40)];
    let column = LEVELS.iter().find_map(|level| Some(memmem::find(head, level.as_bytes())? + level.len()))?;
    let end = line.start + row[..row.len() - place.len()].trim_ascii_end().len();
    Some(Open { end, is_full: false, column: Some(column) })
}

#[cfg(test)]
mod tests {
    use super::super::check;

    #[test]
    fn a_frame_is_one_row() {
        check(
            "│ /env/site-packages/torch/mod │\n│ ule.py:1501 in               │\n│ _call_impl                   │\n│                              │\n",
            "│ /env/site-packages/torch/module.py:1501 in _call_impl                   │\n│                              │\n",
        );
    }

    #[test]
    fn a_panels_message_is_one_row() {
        check(
            "╭─ Error ──────╮\n│ CUDA out of  │\n│ memory       │\n╰──────────────╯\n",
            "╭─ Error ──────╮\n│ CUDA out of memory       │\n╰──────────────╯\n",
        );
    }

    #[test]
    fn a_record_is_one_row() {
        check(
            "[12:00:01] ERROR    CUDA out of   train.py:12\n                    memory\nnext\n",
            "[12:00:01] ERROR    CUDA out of memory\nnext\n",
        );
    }
}
