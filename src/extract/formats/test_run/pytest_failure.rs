//! pytest's own traceback: each function's source with `>` at the statement, `E` before the error, then the place.

use nom::bytes::complete::{tag, take_until};
use nom::character::complete::{char, u64};
use nom::combinator::{recognize, verify};
use nom::sequence::delimited;
use nom::{IResult, Parser};

use crate::extract::formats::traceback;
use crate::extract::frame::Frame;
use crate::extract::lines::Line;
use crate::extract::observation::{Event, Exception, Link, Observation};
use crate::extract::reader::{Claim, Reader};
use crate::unwrap::Mark;

const EXTENT: usize = 1200;
const MOST_FRAMES: usize = 64;

/// `tests/a.py:12: `, with the rest of the line.
fn place(text: &str) -> IResult<&str, (&str, u64)> {
    let path = verify(recognize((take_until(".py:"), tag(".py"))), |path: &str| !path.contains(' '));
    (path, delimited(char(':'), u64, char(':'))).parse(text)
}

#[derive(Default)]
struct Failure {
    chain: Vec<Exception>,
    link: Link,
    /// Those of the exception that has not been reached yet.
    frames: Vec<Frame>,
    /// The function and statement whose place is still to come.
    function: String,
    statement: String,
    /// Whether the line before gave a frame whose statement follows it.
    awaits_statement: bool,
}

impl Failure {
    fn add_frame(&mut self, path: &str, line: u64, rest: &str) {
        let named = rest.strip_prefix(" in ");
        let function = named.map_or_else(|| std::mem::take(&mut self.function), String::from);
        let frame = Frame {
            line: Some(line),
            function,
            source: std::mem::take(&mut self.statement),
            ..Frame::in_file(path)
        };
        // The innermost frame's place comes after the error, with its type.
        let raised = self.chain.last_mut().filter(|_| named.is_none() && !rest.trim().is_empty());
        let frames = raised.map_or(&mut self.frames, |it| &mut it.frames);
        if frames.len() == MOST_FRAMES {
            frames.remove(1);
        }
        frames.push(frame);
        self.awaits_statement = named.is_some();
    }

    fn add_error(&mut self, reader: &mut Reader, first: &Line, rest: impl Iterator<Item = Line>) {
        let named = first
            .text
            .split([':', ' '])
            .next()
            .filter(|kind| first.text[kind.len()..].starts_with(':') || first.text.len() == kind.len());
        let (frames, quote) = (std::mem::take(&mut self.frames), reader.quote(first, &first.text));
        let kind = named.unwrap_or("AssertionError").into();
        let mut exception =
            Exception { kind, link: self.link, frames, has_stack: true, quote, ..Exception::default() };
        // The explanation of an assertion prints the values in it, which may be any text.
        if first.text.starts_with("assert ") || first.text.starts_with("AssertionError: assert ") {
            reader.claim(first, Claim::Source);
        } else {
            traceback::message(reader, first, &mut rest.peekable(), &mut exception);
        }
        self.chain.push(exception);
    }
}

/// Whether an error's message is the output of another process, which is read like any log.
fn holds_a_log(message: &[Line]) -> bool {
    let Some((kind, first)) = message[0].text.split_once(':') else { return false };
    let mut lines = [first.trim()].into_iter().chain(message[1..].iter().map(|it| it.text.as_str()));
    match kind {
        "Failed" => lines.any(traceback::is_part),
        _ => {
            !first.starts_with(" assert ")
                && !kind.starts_with("assert ")
                && lines.any(|it| it.ends_with("(most recent call last):"))
        }
    }
}

/// Reads the section under `heading`, unless it holds a traceback in Python's own form.
pub fn read(reader: &mut Reader, heading: &Line) {
    let is_inside = |line: &Line| {
        let text = line.text.as_str();
        !(text.starts_with("====")
            || text.starts_with("---") && text.contains(" Captured ")
            || super::pytest_heading(text).is_some())
    };
    let lines: Vec<_> = reader.lines.after(heading).take(EXTENT).take_while(is_inside).collect();
    if !lines.iter().any(|line| line.mark == Some(Mark::Error)) {
        return;
    }
    let mut failure = Failure::default();
    for group in lines.chunk_by(|a, b| a.mark == Some(Mark::Error) && b.mark == a.mark) {
        let (line, text) = (&group[0], group[0].text.as_str());
        if line.mark == Some(Mark::Error) && holds_a_log(group) {
            continue;
        }
        if line.mark == Some(Mark::Error) {
            failure.add_error(reader, line, group[1..].iter().cloned());
            group[1..].iter().for_each(|it| reader.claim(it, Claim::Source));
            continue;
        }
        if let Ok((rest, (path, number))) = place(text) {
            failure.add_frame(path, number, rest);
            reader.claim(line, Claim::Read);
            continue;
        }
        reader.claim(line, Claim::Source);
        let awaiting = std::mem::take(&mut failure.awaits_statement);
        if let Some(frame) = failure.frames.last_mut().filter(|_| awaiting) {
            frame.source = text.into();
        } else if line.mark == Some(Mark::Pointer) {
            failure.statement = text.into();
        } else if let Some(definition) = text.trim_start_matches("async ").strip_prefix("def ") {
            failure.function = definition.split('(').next().unwrap_or(definition).into();
        } else if let Some(link) = traceback::link(text) {
            failure.link = link;
        }
    }
    if !failure.chain.is_empty() {
        reader.observations.push(Observation::Event(Event::Raised(failure.chain)));
    }
}
