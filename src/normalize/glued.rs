//! Separates what writers that share a stream glued together: a message on a progress bar's line, and the
//! tracebacks of several ranks, which Python writes piece by piece.

use std::ops::Range;

use memchr::memmem;

use super::{Editor, HEADER, contains, lines, lines_with};
use crate::search::find_all;
use crate::unwrap::prefix_length;

/// The most of a tqdm bar that follows its percentage.
const LONGEST_BAR: usize = 1024;
/// Two headers this near, with no error between them, are two writers'.
const CONTESTED: usize = 4096;

/// A bar does not end its line, so the next thing printed follows it directly.
pub fn end_bars(editor: &mut Editor) {
    let text = editor.text;
    for start in find_all(text, "%|") {
        let bar = &text[start..text.len().min(start + LONGEST_BAR)];
        let bar = &bar[..memchr::memchr2(b'\n', b'\r', bar).unwrap_or(bar.len())];
        let Some(times) = memchr::memchr(b'[', bar) else { continue };
        let Some(end) = memchr::memchr(b']', &bar[times..]).map(|at| times + at + 1) else { continue };
        let is_bar = bar[times..end].contains(&b'<') && !bar[times + 1..end].contains(&b'[');
        // The shell's `Killed` is known by its place, and the bar tells what the job was doing.
        if is_bar
            && !matches!(bar[end..].trim_ascii(), b"" | b"Killed")
            && !matches!(bar[end], b',' | b'\\' | b'"')
        {
            editor.break_line(start + end..start + end);
        }
    }
}

/// `[rank0]: [rank1]: Traceback` is one rank's prefix before another's line.
pub fn separate_ranks(editor: &mut Editor) {
    let text = editor.text;
    let is_prefix = |at: &usize| {
        let digits = text[at + 5..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        *at > 0 && text[at - 1] != b'\n' && digits > 0 && text[at + 5 + digits..].starts_with(b"]: ")
    };
    for line in lines_with(text, find_all(text, "[rank").filter(is_prefix)) {
        let later = find_all(&text[line.clone()], "[rank").map(|at| line.start + at).skip(1);
        later.filter(is_prefix).for_each(|at| editor.break_line(at..at));
    }
}

pub fn separate_tracebacks(editor: &mut Editor) {
    let text = editor.text;
    let headers: Vec<_> = find_all(text, HEADER).collect();
    let is_contested = |pair: &&[usize]| {
        let between = &text[pair[0]..pair[1]];
        let is_ranked = text[..pair[1]].ends_with(b"]: ");
        between.len() < CONTESTED
            && !is_ranked
            && !contains(between, "Error")
            && !contains(between, "Exception")
    };
    let Some(first) = headers.windows(2).find(is_contested).map(|pair| pair[0]) else { return };
    let mut waiting = None;
    for line in lines(text).filter(|line| line.end > first) {
        let start = line.start + prefix_length(&text[line.clone()]);
        untangle(editor, start..line.end, &mut waiting);
    }
}

/// `waiting` is an error's name that has been printed and whose message has not.
fn untangle<'a>(editor: &mut Editor<'a>, line: Range<usize>, waiting: &mut Option<&'a [u8]>) {
    let text = editor.text;
    let row = &text[line.clone()];
    let colons = |at: usize| row[at..].chunks(2).take_while(|it| *it == b": ").count() * 2;
    if let Some(name) = waiting.filter(|_| colons(0) > 0) {
        editor.replace(line.start..line.start + colons(0), &[name, b": "].concat());
    }
    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._".contains(byte);
    let frames =
        find_all(row, "  File \"").filter(|at| contains(&row[*at..row.len().min(at + 512)], "\", line "));
    let mut starts: Vec<_> = frames.chain(find_all(row, HEADER)).map(|at| (at, at, &b""[..])).collect();
    let mut done = 0;
    for end in find_all(row, "Error").map(|at| at + "Error".len()) {
        let rest = &row[end..];
        if rest.iter().take(64).take_while(is_name).count() > 0 && !rest.starts_with(b"Traceback") {
            continue;
        }
        let start = end - row[done..end].iter().rev().take_while(is_name).count();
        let (before, run) = (&row[..start], &row[start..end]);
        let is_whole =
            rest.is_empty() || [": ", "  ", "Traceback"].iter().any(|it| rest.starts_with(it.as_bytes()));
        let is_in_sentence =
            before.ends_with(b" ") && !before.ends_with(b"  ") && !before.trim_ascii().is_empty();
        // Of `KeyErrorKeyError`, the last.
        let name = &run[memmem::rfind(&run[..run.len() - 1], b"Error").map_or(0, |at| at + "Error".len())..];
        if is_whole && !is_in_sentence && name.len() > "Error".len() {
            *waiting = Some(name);
            done = end + colons(end);
            starts.push((before.trim_ascii_end().len(), done, if colons(end) > 0 { name } else { b"" }));
        }
    }
    starts.sort_unstable();
    for (start, end, name) in starts {
        let mark: &[u8] = if row[..start].trim_ascii().is_empty() { b"" } else { b"\r" };
        let label = if name.is_empty() { Vec::new() } else { [name, b": "].concat() };
        if row[start..end] != [mark, &label].concat() {
            editor.replace(line.start + start..line.start + end, &[mark, &label].concat());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{HEADER, check};

    #[test]
    fn a_message_leaves_its_progress_bar() {
        let bar = "42%|████  | 21/50 [00:21<00:29, 1.0it/s, loss=2.5]";
        check(format!("{bar}KeyError: 3\n{bar}  \n"), &format!("{bar}¶KeyError: 3\n{bar}  \n"));
    }

    #[test]
    fn each_ranks_prefix_starts_a_line() {
        check("[rank0]: KeyError: 3[rank1]:     f()\n", "[rank0]: KeyError: 3¶[rank1]:     f()\n");
    }

    #[test]
    fn pieces_of_two_tracebacks_come_apart() {
        check(
            format!(
                "{HEADER}:\n{HEADER}:\n^^^  File \"a.py\", line 1\n    raise KeyError\n    KeyErrorKeyError: : 3\nf()OSError\n: no space\n"
            ),
            &format!(
                "{HEADER}:\n{HEADER}:\n^^^¶  File \"a.py\", line 1\n    raise KeyError\nKeyError: 3\nf()¶\nOSError: no space\n"
            ),
        );
    }
}
