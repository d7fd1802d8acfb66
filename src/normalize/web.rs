//! Undoes what web pages and forums put in place of plain characters. gcc, too, prints curly quotes.

use memchr::memmem;

use super::{Editor, lines_with};
use crate::search::find_all;

const LONGEST_ENTITY: usize = 10;

pub fn plain_spaces(editor: &mut Editor) {
    find_all(editor.text, "\u{a0}").for_each(|at| editor.replace(at..at + 2, b" "));
}

pub fn plain_quotes(editor: &mut Editor) {
    let text = editor.text;
    for at in memmem::find_iter(text, b"\xe2\x80") {
        let plain: &[u8] = match text.get(at + 2) {
            Some(0x98 | 0x99) => b"'",
            Some(0x9c | 0x9d) => b"\"",
            // The spaces of fixed widths, and the one of none.
            Some(0x80..=0x8a | 0xaf) => b" ",
            Some(0x8b) => b"",
            _ => continue,
        };
        editor.replace(at..at + 3, plain);
    }
}

pub fn decode_entities(editor: &mut Editor) {
    let text = editor.text;
    for start in memchr::memchr_iter(b'&', text) {
        let name = text[start + 1..].iter().take(LONGEST_ENTITY);
        let end = start + 2 + name.take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'#').count();
        let entity =
            text.get(start..end).filter(|it| it.ends_with(b";")).and_then(|it| str::from_utf8(it).ok());
        // HTML has names, such as `&mu;` and `&part;`, that source code holds by chance.
        let is_escape = |it: &&str| {
            it.starts_with("&#") || ["&quot;", "&lt;", "&gt;", "&amp;", "&apos;", "&nbsp;"].contains(it)
        };
        let Some(entity) = entity.filter(is_escape) else { continue };
        match html_escape::decode_html_entities(entity).as_ref() {
            "\n" => editor.break_line(start..end),
            plain if plain != entity => editor.replace(start..end, plain.as_bytes()),
            _ => {}
        }
    }
}

/// `<br>` for a line break, `**init**.py` for `__init__.py`, and `from\_pretrained`.
pub fn undo_markdown(editor: &mut Editor) {
    let text = editor.text;
    // A Windows path has `\_` too, but then some underscore or letter after a backslash shows that nothing was escaped.
    let is_escaped = |line: &[u8]| {
        let after = |at: usize| {
            line.get(at + 1).is_some_and(u8::is_ascii_alphanumeric) && (at == 0 || line[at - 1] != b'\\')
        };
        !memchr::memchr_iter(b'\\', line).any(after)
    };
    let mut edits: Vec<(usize, usize, &[u8])> = Vec::new();
    for line in lines_with(text, find_all(text, "\\_")).filter(|line| is_escaped(&text[line.clone()])) {
        let marks = memchr::memchr_iter(b'\\', &text[line.clone()]).map(|at| line.start + at);
        edits.extend(
            marks
                .filter(|at| text.get(at + 1).is_some_and(|next| b"_*[]<>#".contains(next)))
                .map(|at| (at, 1, &b""[..])),
        );
    }
    edits.extend(find_all(text, "**init**").map(|at| (at, 8, &b"__init__"[..])));
    for at in find_all(text, "<br") {
        let Some(tag) = ["<br>", "<br/>", "<br />"].iter().find(|tag| text[at..].starts_with(tag.as_bytes()))
        else {
            continue;
        };
        let ends_line = matches!(text.get(at + tag.len()), None | Some(b'\n' | b'\r'));
        edits.push((at, tag.len(), if ends_line { b"" } else { b"\r" }));
    }
    edits.sort_unstable();
    edits.into_iter().for_each(|(at, length, with)| editor.replace(at..at + length, with));
}

#[cfg(test)]
mod tests {
    use super::super::check;

    #[test]
    fn entities_and_typography_go_however_often_they_were_escaped() {
        check(
            "File &amp;quot;a&amp;quot;,\u{a0}in &lt;module&gt;&#10;‘b’ f(&mu;",
            "File \"a\", in <module>¶'b' f(&mu;",
        );
    }

    #[test]
    fn markdown_goes_and_windows_paths_stay() {
        check("torch/**init**.py<br>from\\_pretrained<br>\n", "torch/__init__.py¶from_pretrained\n");
        check("C:\\torch\\_utils.py", "C:\\torch\\_utils.py");
    }
}
