//! Python tracebacks, from 2.7 to 3.14 and from IPython: chained, grouped, or without header or indentation.

mod grammar;
#[cfg(test)]
mod tests;

use std::iter::Peekable;

pub use grammar::is_error_name;
use grammar::{Token, classify, frame_in, marked_source, without_group_bar};

use super::{Format, shell};
use crate::extract::lines::Line;
use crate::extract::observation::{Event, Exception, Link, Manner, Observation, Quote};
use crate::extract::reader::{Claim, Reader};
use crate::extract::signatures;

/// The endings find the common exceptions where a log shows one without its frames.
pub const FORMAT: Format = Format::new(
    &[
        "most recent call last",
        "\", line ",
        "meError:",
        "ueError:",
        "peError:",
        "eyError:",
        "rtError:",
        "ndError:",
        "OSError:",
        "onError:",
        "teError:",
        "exError:",
        "ryError:",
        "edError:",
        "orError:",
        "alError:",
        "erError:",
        "Exception: ",
    ],
    read,
);

/// What Python prints before an exception that it cannot raise.
const IGNORED: [&str; 5] = [
    "Exception ignored ",
    "UnraisableExceptionWarning",
    "Error in atexit",
    "--- Logging error ---",
    "Error processing line ",
];

/// Foreign lines in a row, such as another process prints, after which a traceback counts as cut off.
const MOST_STRAYS: usize = 8;
/// The lines of a message that are searched for signatures.
const MOST_MESSAGE: usize = 12;
/// The lines after an exception in which the words that chain it to another are expected.
const MOST_TO_CHAIN: usize = 40;
/// The same for the copy of a traceback, which is not read.
pub const NEAR_CHAIN: usize = 8;
const MOST_CHAINED: usize = 16;
/// The frames kept of a deep stack: the outermost few, and the rest from its inner end.
const MOST_FRAMES: usize = 64;
const OUTER_FRAMES: usize = 16;
/// The bytes of a message that conditions see.
const LONGEST_MESSAGE: usize = 1024;

fn read(reader: &mut Reader, line: &Line) {
    let starts = match classify(&line.text) {
        Token::Header | Token::Frame(_) => true,
        Token::Exception { kind, has_message } => has_message && is_error_name(kind),
        _ => false,
    };
    if !starts {
        return;
    }
    let mut lines = std::iter::once(line.clone()).chain(reader.lines.after(line)).peekable();
    let (mut chain, mut link) = (Vec::new(), Some(Link::First));
    while let Some(exception) = link.and_then(|link| stack(reader, &mut lines, link)) {
        let grouped = exception.kind.ends_with("ExceptionGroup");
        chain.push(exception);
        if grouped {
            group_members(reader, &mut lines);
        }
        link = if chain.len() < MOST_CHAINED && !grouped { next_link(&mut lines) } else { None };
    }
    if !chain.is_empty() {
        let Quote { text: before, time, .. } =
            reader.lines.previous_text(line).map(|it| reader.quote(&it, &it.text)).unwrap_or_default();
        // The record that a traceback follows has its time only if it is about the error.
        let time = time.filter(|_| before.contains("ERROR"));
        let is_ignored = IGNORED.iter().any(|words| before.contains(words) || line.text.contains(words));
        let announced = super::ranks::announced(&before);
        for it in &mut chain {
            (it.is_ignored, it.quote.rank) =
                (is_ignored, it.quote.rank.or(announced.filter(|_| it.has_stack)));
            it.quote.time = it.quote.time.or(time);
            let (rank, time) = (it.quote.rank, it.quote.time);
            it.matches.iter_mut().for_each(|found| (found.quote.rank, found.quote.time) = (rank, time));
        }
        reader.observations.push(Observation::Event(Event::Raised(chain)));
    }
}

/// Reads a header and frames, if there are any, and the exception that ends them.
fn stack(
    reader: &mut Reader,
    lines: &mut Peekable<impl Iterator<Item = Line>>,
    link: Link,
) -> Option<Exception> {
    let mut exception = Exception { link, ..Exception::default() };
    let (mut header, mut frame_indent, mut after_frame, mut strays) = (None, None, false, 0);
    while let Some(line) = lines.next_if(|line| strays < MOST_STRAYS && !shell::is_prompt(&line.text)) {
        // With its indentation intact, source lies deeper than its frame, and the exception less deep.
        let indent = line.indent + group_indent(reader, &line);
        let depth = frame_indent.filter(|frame| *frame > 0).map(|frame: usize| indent.cmp(&frame));
        let token = classify(&line.text);
        match token {
            Token::Header => header = Some(reader.quote(&line, &line.text)),
            Token::Frame(path) => {
                if exception.frames.len() == MOST_FRAMES {
                    exception.frames.remove(OUTER_FRAMES);
                }
                exception.frames.push(frame_in(&line.text, path));
                frame_indent = Some(indent);
            }
            Token::Blank => continue,
            _ if depth.is_some_and(|depth| depth.is_gt()) => echo(reader, &line, after_frame, &mut exception),
            Token::Exception { kind, has_message }
                if is_error_name(kind)
                    || depth.is_some_and(|depth| depth.is_lt())
                        && (has_message || !after_frame)
                        && !is_level(kind)
                    || has_message && kind.contains('.') =>
            {
                exception.kind = kind.into();
                exception.quote = reader.quote(&line, without_group_bar(&line.text));
                message(reader, &line, lines, &mut exception);
                return Some(exception);
            }
            Token::Source if frame_indent.is_some() => echo(reader, &line, after_frame, &mut exception),
            _ if after_frame && depth.is_none() => echo(reader, &line, after_frame, &mut exception),
            _ => strays += 1,
        }
        after_frame = matches!(token, Token::Frame(_));
        if after_frame || token == Token::Header {
            (exception.has_stack, strays) = (true, 0);
            reader.claim(&line, Claim::Read);
        }
    }
    // Frames with no header are as likely a warning's, or a dump of a living process. And where the window
    // ends first, the next one takes up the frames.
    let cut_off = lines.peek().is_some() || reader.window.is_last;
    exception.quote = header.filter(|_| cut_off && (frame_indent.is_some() || link != Link::First))?;
    // IPython's header names the exception.
    let named = exception.quote.text.split([' ', ':']).find(|word| is_error_name(word));
    Some(Exception { kind: named.unwrap_or("").into(), is_cut: true, ..exception })
}

/// Takes a line as source that the traceback echoes, and keeps the statement that was running.
fn echo(reader: &mut Reader, line: &Line, follows_frame: bool, exception: &mut Exception) {
    reader.claim(line, Claim::Source);
    let Some(frame) = exception.frames.last_mut() else { return };
    if let Some((number, source)) = marked_source(&line.text) {
        (frame.line, frame.source) = (Some(number), source.into());
    } else if follows_frame && classify(&line.text) != Token::Source {
        frame.source = without_group_bar(&line.text).into();
    }
}

/// A logger's `INFO: ...` between the frames has the shape of an exception.
fn is_level(kind: &str) -> bool {
    !kind.contains(|c: char| c.is_ascii_lowercase()) || ["Warning", "Note", "Epoch"].contains(&kind)
}

/// The blanks after an exception group's bar, which collapsing the line's text has hidden.
fn group_indent(reader: &Reader, line: &Line) -> usize {
    let raw = &reader.lines.0[line.span.clone()];
    let bar = memchr::memchr(b'|', raw).filter(|_| line.text.starts_with('|'));
    bar.map_or(0, |bar| raw[bar + 1..].iter().take_while(|byte| **byte == b' ').count().saturating_sub(1))
}

/// Matches signatures in an exception's line, and in the lines that continue its message.
pub fn message(
    reader: &mut Reader,
    first: &Line,
    lines: &mut Peekable<impl Iterator<Item = Line>>,
    exception: &mut Exception,
) {
    reader.claim(first, Claim::Read);
    let mut match_line = |line: &Line| {
        let room = LONGEST_MESSAGE.saturating_sub(exception.message.len());
        exception.message.extend(line.text.chars().chain([' ']).take(room));
        if reader.matched.insert(line.span.start) {
            let candidates = signatures::candidates(reader, line);
            exception.matches.extend(signatures::verify(reader, line, &candidates));
        }
    };
    match_line(first);
    let continues = |line: &Line| match classify(&line.text) {
        Token::Exception { kind, .. } => !is_error_name(kind) && !is_notice(&line.text),
        Token::Source | Token::Other => {
            !shell::is_prompt(&line.text) && !is_notice(&line.text) && !super::glog::is_record(&line.text)
        }
        _ => false,
    };
    for _ in 0..MOST_MESSAGE {
        let Some(line) = lines.next_if(continues) else { break };
        match_line(&line);
    }
    // Rich and terminals wrap a long message.
    if exception.matches.is_empty() && exception.message.trim_end().len() > first.text.len() {
        let whole = Line { text: exception.message.trim_end().into(), ..first.clone() };
        exception.matches = signatures::verify(reader, &whole, &signatures::candidates(reader, &whole));
    }
    // What was raised was not passed over, whatever its message says.
    exception.matches.iter_mut().for_each(|it| it.manner = Manner::Outright);
}

/// Whether `text` is a traceback's header, one of its frames, or an error with its message.
pub fn is_part(text: &str) -> bool {
    match classify(text) {
        Token::Exception { kind, has_message } => has_message && is_error_name(kind),
        token => matches!(token, Token::Header | Token::Frame(_)),
    }
}

/// Whether a raw line could be the words that chain two exceptions.
pub fn may_chain(text: &[u8]) -> bool {
    let text = text.trim_ascii_start();
    text.starts_with(b"During handling") || text.starts_with(b"The above exception")
}

/// How the exception after `text` relates to the one before it, if `text` says.
pub fn link(text: &str) -> Option<Link> {
    if let Token::Chain(link) = classify(text) { Some(link) } else { None }
}

/// What a shell, a scheduler or a CI runner prints once the process has ended.
fn is_notice(text: &str) -> bool {
    const STARTS: [&str; 8] = [
        "Segmentation fault",
        "##[",
        "[Pipeline] ",
        "^^^ +++",
        "section_end:",
        "srun: ",
        "slurmstepd: ",
        "make: ",
    ];
    let is_build_step = text.starts_with('#') && text.split(' ').nth(1) == Some("ERROR:");
    text.ends_with("(core dumped)") || is_build_step || STARTS.iter().any(|start| text.starts_with(start))
}

/// Passes the rest of a message, and the words that say that another exception follows from it.
fn next_link(lines: &mut Peekable<impl Iterator<Item = Line>>) -> Option<Link> {
    for line in lines.take(MOST_TO_CHAIN) {
        match classify(&line.text) {
            Token::Chain(link) => return Some(link),
            Token::Header | Token::Frame(_) => break,
            Token::Exception { kind, .. } if is_error_name(kind) => break,
            _ => {}
        }
    }
    None
}

/// Reads the members of an exception group, each as an event of its own.
fn group_members(reader: &mut Reader, lines: &mut Peekable<impl Iterator<Item = Line>>) {
    while let Some(line) = lines.next_if(|line| line.text.starts_with(['|', '+'])) {
        let numbered_rule =
            classify(&line.text) == Token::Rule && line.text.contains(|c: char| c.is_ascii_digit());
        if let Some(member) = numbered_rule.then(|| stack(reader, lines, Link::First)).flatten() {
            let member = Exception { has_stack: true, ..member };
            reader.observations.push(Observation::Event(Event::Raised(vec![member])));
        }
    }
}

/// Whether a text that begins with `lines` has lost the header of a traceback: a frame is among its first three.
pub fn continues_traceback(lines: impl Iterator<Item = Line>) -> bool {
    let lines: Vec<_> = lines.take(4).collect();
    let Some(frame) = lines.iter().position(|it| matches!(classify(&it.text), Token::Frame(_))) else {
        return false;
    };
    // The first line may be a piece of anything. Python prints a syntax error's one frame with no header.
    let is_source = |line: &Line| line.indent > lines[frame].indent;
    lines[frame].text.contains(", in ")
        && lines[..frame].iter().skip(1).all(is_source)
        && lines[..frame].iter().all(|it| {
            !it.text.contains("last)")
                && !shell::is_prompt(&it.text)
                && !it.text.starts_with("```")
                && !it.text.ends_with(':')
        })
}
