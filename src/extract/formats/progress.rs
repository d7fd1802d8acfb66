//! Lines that show a job at work: a finite loss, or a progress bar that has moved.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_while};
use nom::character::complete::{char, one_of, u64};
use nom::combinator::{opt, verify};
use nom::number::complete::recognize_float;
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

use super::Format;
use super::tokens::after_each;
use crate::extract::job::Progress;
use crate::extract::lines::Line;
use crate::extract::observation::Observation;
use crate::extract::reader::Reader;

pub const FORMAT: Format = Format::new(&[], read).loose();

/// Every line that shows progress holds one of these.
static CLUES: LazyLock<[Finder; 3]> = LazyLock::new(|| ["oss", "it/s", "s/it"].map(Finder::new));

/// A longer line is a history of the run, and begins with its first step.
const LONGEST: usize = 2048;

/// The most terms of a loss that are looked at.
const MOST_TERMS: usize = 8;

fn joint(text: &str) -> IResult<&str, &str> {
    take_while(|c| " :='\"[(#".contains(c)).parse(text)
}

/// What follows `loss`. A whole number there is a count or a weight.
fn loss(text: &str) -> IResult<&str, &str> {
    preceded((opt(tag(" value")), joint), verify(recognize_float, |it: &str| it.contains('.'))).parse(text)
}

fn step(text: &str) -> IResult<&str, u64> {
    preceded((opt(alt((tag("ation"), tag("s")))), joint), u64).parse(text)
}

/// tqdm's `| 47/1000 [`
fn bar(text: &str) -> IResult<&str, u64> {
    terminated(u64, (char('/'), u64, char(' '), one_of("[("))).parse(text)
}

fn parse(text: &str) -> Option<(Option<u64>, Option<&str>)> {
    let loss = after_each(text, "oss").find_map(|rest| Some(loss(rest).ok()?.1));
    let has_moved = (text.contains("it/s") || text.contains("s/it")) && !text.contains("?it/s");
    if loss.is_none() && !has_moved {
        return None;
    }
    let mut named = ["step", "Step", "iter", "Iter"].iter().flat_map(|word| after_each(text, word));
    let counted = || after_each(text, "| ").find_map(|rest| bar(rest).ok()).filter(|_| loss.is_some());
    Some((named.find_map(|rest| step(rest).ok()).or_else(counted).map(|(_, step)| step), loss))
}

/// Some trainers print a step's terms one a line. A finite one does not mend an infinite one above it.
fn follows_a_bad_term(reader: &Reader, line: &Line) -> bool {
    let name = |line: &Line| {
        let (before, _) = line.text.split_once("oss")?;
        Some(before.chars().filter(char::is_ascii_alphabetic).collect::<String>())
    };
    let is_bad = |line: Line| {
        let last = line.text.rsplit([' ', ':', '=', '-']).next().unwrap_or_default();
        ["inf", "nan"].iter().any(|it| last.eq_ignore_ascii_case(it))
    };
    let own = name(line);
    std::iter::successors(reader.lines.previous_text(line), |it| reader.lines.previous_text(it))
        .take(MOST_TERMS)
        .take_while(|it| name(it).is_some_and(|name| own.as_ref() != Some(&name)))
        .any(is_bad)
}

fn read(reader: &mut Reader, line: &Line) {
    try_read(reader, line);
}

fn try_read(reader: &mut Reader, line: &Line) -> bool {
    let Some((step, loss)) = (line.span.len() < LONGEST).then(|| parse(&line.text)).flatten() else {
        return false;
    };
    if step.is_none() && loss.is_some() && follows_a_bad_term(reader, line) {
        return false;
    }
    let (loss, quote) = (loss.map(String::from), reader.quote(line, &line.text));
    reader.observations.push(Observation::Progress(Progress { step, loss, quote }));
    true
}

/// Records the last two of the `most` lines before `end` that show progress. A long log has too many to read all.
pub fn look_back(reader: &mut Reader, end: usize, most: usize) {
    let lines = reader.lines;
    let earlier = lines.0[..end].rsplit(|byte| matches!(byte, b'\n' | b'\r')).filter(|raw| !raw.is_empty());
    let may_show = |raw: &&[u8]| CLUES.iter().any(|clue| clue.find(raw).is_some());
    let candidates = earlier
        .take(most)
        .filter(may_show)
        .map(|raw| lines.around(raw.as_ptr().addr() - lines.0.as_ptr().addr()));
    candidates.filter(|line| try_read(reader, line)).take(2).for_each(drop);
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_history_on_one_line_is_not_the_last_step() {
        let log = format!("step 900 loss 1.5\nMetrics: {}\n", "(step 1, loss 6.9), ".repeat(150));
        assert_eq!(crate::analyze(log.as_bytes()).run.last_step, Some(900));
    }

    #[test]
    fn the_step_and_loss_of_common_trainers_are_read() {
        for (line, expected) in [
            ("step:120/5100 train_loss:3.2051 step_avg:140ms", Some((Some(120), Some("3.2051")))),
            ("iteration 40/ 100 | lm loss: 2.1E+00 |", Some((Some(40), Some("2.1E+00")))),
            ("{'loss': 0.52, 'epoch': 1.0}", Some((None, Some("0.52")))),
            ("Epoch 0: 47%|####| 47/100 [00:10<00:11, 4.6it/s, loss=1.25]", Some((Some(47), Some("1.25")))),
            ("Loading shards: 100%|####| 4/4 [00:10<00:00, 2.5s/it]", Some((None, None))),
            ("step 12 loss nan", None),
        ] {
            assert_eq!(parse(line), expected, "{line}");
        }
    }
}
