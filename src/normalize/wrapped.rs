//! Joins the rows into which a terminal or a mail program broke long lines, often inside a word.
//!
//! A wrapped text has many rows of exactly one width, hardly any just short of it or beyond it, and what follows
//! those rows reads as their rest.

use std::ops::{Range, RangeInclusive};

use super::Editor;
use crate::unwrap::prefix_length;

const WIDTHS: RangeInclusive<usize> = 60..=320;
/// Widths so usual that one row is evidence, where no row is longer.
const USUAL: [usize; 4] = [80, 100, 120, 132];
/// The rows that any other width needs.
const LEAST: usize = 3;
/// The widths on each side with which one is compared.
const NEAR: usize = 4;

#[derive(Clone)]
struct Row {
    /// Without its line break.
    span: Range<usize>,
    width: usize,
}

fn rows(text: &[u8]) -> impl Iterator<Item = Row> {
    let (mut start, is_ascii) = (0, text.is_ascii());
    memchr::memchr_iter(b'\n', text).chain([text.len()]).map(move |end| {
        let first = std::mem::replace(&mut start, end + 1);
        let span = first..end - usize::from(text[first..end].ends_with(b"\r"));
        let count = || text[span.clone()].iter().filter(|byte| **byte & 0xc0 != 0x80).count();
        Row { width: if is_ascii { span.len() } else { count() }, span }
    })
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_/.-\\".contains(byte)
}

/// Whether `next` starts a line of its own, after `row`, whose line starts as `head` does.
fn stands_alone(head: &[u8], row: &[u8], next: &[u8]) -> bool {
    const OPENINGS: [&str; 8] =
        ["  File \"", "File \"", "Traceback (most", "```", "[rank", "ERROR:", "WARNING:", "$ "];
    let same_shape = |(a, b): (&u8, &u8)| a == b || a.is_ascii_digit() && b.is_ascii_digit();
    let is_ruler = next.iter().all(|byte| next.first() == Some(byte));
    let word = &next[..next
        .iter()
        .take(80)
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"._".contains(byte))
        .count()];
    let is_exception = word.len() > 9 && word.ends_with(b"Error") && next.get(word.len()) == Some(&b':');
    let is_boxed = |text: &[u8]| matches!(text, [b'|' | b'+', ..] | [0xe2, 0x94 | 0x95, ..]);
    next.is_empty()
        || OPENINGS.iter().any(|it| next.starts_with(it.as_bytes()))
        || is_exception
            && !row.last().is_some_and(|byte| byte.is_ascii_alphabetic() && word[0].is_ascii_lowercase())
        || next.len() >= 5
            && !is_ruler
            && head.iter().zip(next).take(5).all(same_shape)
            && !is_boxed(head)
            && head[0] != b' '
        || is_boxed(head)
            && is_boxed(next)
            && next.len() >= *WIDTHS.start()
            && !row.ends_with(b" ")
            && next.first() != row.last().filter(|it| **it != b'|' && **it != b'+')
        || next.starts_with(b"    ")
            && row.last().is_some_and(|byte| is_word(byte) || *byte == b'>')
            && memchr::memmem::find(head, b"File \"").is_some()
        || row.ends_with(b".")
            && matches!(next, [b'A'..=b'Z', b'a'..=b'z', ..])
            && word.len() < 12
            && next.get(word.len()) == Some(&b' ')
        || next.len() > 24 && prefix_length(&next[..next.len().min(64)]) > 8
}

/// The width at which `rows` were wrapped, if they were.
fn width(text: &[u8], rows: &[Row]) -> Option<usize> {
    let mut all = [0_usize; *WIDTHS.end() + NEAR + 1];
    rows.iter()
        .filter_map(|row| Some(row.width).filter(|it| *it < *WIDTHS.end() + NEAR))
        .for_each(|it| all[it] += 1);
    let longest = rows.iter().map(|row| row.width).max()?;
    let is_cliff = |width: &usize| {
        let least = if *width == longest && USUAL.contains(width) { 1 } else { LEAST };
        let longer = rows.len() / 8;
        all[*width] >= least
            && all[width + 1..=width + NEAR].iter().sum::<usize>() * 8 <= all[*width]
            && all[width + 1..].iter().sum::<usize>() <= longer
    };
    // The rows of a width that end inside a word, without the repeats of one line.
    let split = |width: usize| {
        let mut rests = Vec::new();
        let pairs = rows.windows(2).filter(|pair| pair[0].width == width).take(64);
        let pairs: Vec<_> =
            pairs.map(|pair| (&text[pair[0].span.clone()], &text[pair[1].span.clone()])).collect();
        let continued = pairs.iter().filter(|(row, next)| !stands_alone(row, row, next));
        let mut count = 0;
        for (row, next) in continued {
            count += 1;
            let is_inside = [row.last(), next.first()]
                .iter()
                .flatten()
                .all(|byte| is_word(byte) || width == longest && USUAL.contains(&width));
            let start = &next[..next.len().min(3)];
            if is_inside && !rests.contains(&start) && row.iter().any(u8::is_ascii_alphabetic) {
                rests.push(start);
            }
        }
        if count * 2 >= pairs.len() { rests.len() } else { 0 }
    };
    let is_wrapped = |width: &usize| {
        let is_usual = *width == longest && USUAL.contains(width);
        // Prose that was filled word by word has as many rows just short of its width.
        let own = split(*width);
        if is_usual {
            own >= 1 && own * 2 > split(width - 2) + split(width - 3)
        } else {
            own >= LEAST && own > (2..=NEAR).map(|less| split(width - less)).sum()
        }
    };
    WIDTHS.rev().filter(is_cliff).take(4).find(is_wrapped)
}

pub fn join(editor: &mut Editor) {
    let text = editor.text;
    let rows: Vec<_> = rows(text).collect();
    let Some(width) = width(text, &rows) else { return };
    let mut head = 0;
    for (index, pair) in rows.windows(2).enumerate() {
        let [start, row, next] = [&rows[head], &pair[0], &pair[1]].map(|it| &text[it.span.clone()]);
        // Copying from a terminal drops the space that a row ends with.
        let lost_space = pair[0].width + 1 == width
            && row.last().is_some_and(is_word)
            && next.first().is_some_and(u8::is_ascii_lowercase)
            && row.contains(&b' ');
        if (pair[0].width == width || lost_space) && !stands_alone(start, row, next) {
            editor.replace(pair[0].span.end..pair[1].span.start, if lost_space { b" " } else { b"" });
        } else {
            head = index + 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::check;

    fn wrapped(text: &str, width: usize) -> String {
        let rows = text.lines().flat_map(|line| line.as_bytes().chunks(width));
        rows.map(|row| format!("{}\n", str::from_utf8(row).unwrap())).collect()
    }

    const ERROR: &str = "RuntimeError: Expected all tensors to be on the same device, but found at least two devices, cuda:0 and cpu!\n";
    const FRAME: &str = "  File \"/opt/venv/lib/python3.12/site-packages/torch/nn/modules/module.py\", line 1747, in _call_impl\n    return forward_call(*args, **kwargs)\n";

    #[test]
    fn one_row_is_enough_at_a_usual_width() {
        check(wrapped(ERROR, 80), ERROR);
        check(wrapped(ERROR, 100), ERROR);
    }

    #[test]
    fn several_rows_show_any_width_among_longer_prose() {
        let log =
            [FRAME, &FRAME.replace("module.py", "convolution.py"), &FRAME.replace("opt", "srv/ml"), ERROR]
                .concat();
        let prose = format!("{}\n", "It fails. ".repeat(40));
        check(format!("{prose}{}", wrapped(&log, 67)), &format!("{prose}{log}"));
    }

    #[test]
    fn a_space_that_copying_dropped_comes_back() {
        let log = [FRAME, ERROR].concat();
        assert!(wrapped(&log, 80).contains("at least \n"));
        check(wrapped(&log, 80).replace(" \n", "\n"), &log);
    }

    #[test]
    fn records_of_one_width_are_left_alone() {
        let log: String = (100..130)
            .map(|step| format!("step {step} {}loss 2.5\n", "| lr 3e-4 ".repeat(7)[..63].to_owned()))
            .collect();
        assert_eq!(log.find('\n'), Some(80));
        check(format!("{log}done\n"), &format!("{log}done\n"));
    }
}
