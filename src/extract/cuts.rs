//! Signs that a text lacks its start or its end.

use super::formats::continues_traceback;
use super::reader::Reader;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    StartsInTraceback,
    StartsInLine,
    EndsInLine,
    /// A CI system or a notebook says that it dropped some.
    Announced,
}

/// What GitLab's runner, GitHub's log viewer, Colab, VS Code's notebooks and Jupyter print where they drop output.
const NOTICES: [&str; 5] = [
    "log exceeded limit of",
    "step has been truncated due to its large size",
    "Streaming output truncated to the last",
    "Output is truncated. View as a",
    "IOPub data rate exceeded",
];
/// How far from an end they are looked for.
const REACH: usize = 2048;
/// The bytes by which two lines are told to be of one kind.
const TELLING: usize = 6;
/// A text that is cut by size, or whose buffer was not flushed, has a round one.
const ROUND: [usize; 2] = [1000, 1024];

fn is_alike<'a>(one: impl Iterator<Item = &'a u8>, other: impl Iterator<Item = &'a u8>) -> bool {
    one.zip(other)
        .take(TELLING)
        .take_while(|(a, b)| a == b || a.is_ascii_digit() && b.is_ascii_digit())
        .count()
        == TELLING
}

/// Whether `line` lacks the start that the `next` two lines share, and has their end.
fn lacks_start(line: &[u8], next: [&[u8]; 2]) -> bool {
    let [a, b] = next;
    line.len() < a.len().min(b.len())
        && is_alike(a.iter(), b.iter())
        && !is_alike(line.iter(), a.iter())
        && next.iter().all(|it| is_alike(line.iter().rev(), it.iter().rev()))
}

pub fn find(reader: &Reader) -> Vec<Cut> {
    let (window, text) = (reader.window, reader.lines.0);
    let (head, tail) = (&text[..text.len().min(REACH)], &text[text.len().saturating_sub(REACH)..]);
    let has_notice = |part| NOTICES.iter().any(|it| memchr::memmem::find(part, it.as_bytes()).is_some());
    if window.is_first && has_notice(head) || window.is_last && has_notice(tail) {
        return vec![Cut::Announced];
    }
    let mut cuts = Vec::new();
    if window.is_first {
        let first = reader.lines.around(0);
        let lines: Vec<_> = head.split(|byte| *byte == b'\n').take(4).collect();
        if continues_traceback(std::iter::once(first.clone()).chain(reader.lines.after(&first))) {
            cuts.push(Cut::StartsInTraceback);
        } else if matches!(lines[..], [line, a, b, _] if lacks_start(line, [a, b])) {
            cuts.push(Cut::StartsInLine);
        }
    }
    // A paste often lacks its last line break, and a progress bar always does.
    let mut last = tail.rsplit(|byte| *byte == b'\n');
    if let Some(line) =
        last.next().filter(|it| window.is_last && !it.trim_ascii().is_empty() && !it.contains(&b'\r'))
    {
        let is_shorter =
            |above: &[u8]| line.len() + TELLING < above.len() && is_alike(line.iter(), above.iter());
        let is_round = window.is_first && ROUND.iter().any(|size| text.len() % size == 0);
        if is_round
            || !reader.edges.is_paste && !line.ends_with(b"]")
            || last.take(3).filter(|it| is_shorter(it) && it[0] != b' ').count() == 3
        {
            cuts.push(Cut::EndsInLine);
        }
    }
    cuts
}
