//! The kinds of line that a Python traceback is made of.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_until, take_while1};
use nom::character::complete::{char, digit1, u64};
use nom::combinator::{eof, opt, peek, recognize, rest, value, verify};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use crate::extract::frame::Frame;
use crate::extract::observation::Link;
use crate::search::{contains, find};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Header,
    /// A frame, with its file.
    Frame(&'a str),
    /// IPython's numbered source, the inside of Rich's box, and the marks that Python 3.11 draws under source.
    Source,
    /// A line that may be an exception: `kind` or `kind: message`.
    Exception {
        kind: &'a str,
        has_message: bool,
    },
    Chain(Link),
    /// The rule between the members of an exception group.
    Rule,
    Blank,
    Other,
}

/// The text of a line without the frame that an exception group draws around it.
pub fn without_group_bar(text: &str) -> &str {
    text.strip_prefix("| ").or_else(|| text.strip_prefix("+ ")).unwrap_or(if text == "|" { "" } else { text })
}

pub fn classify(text: &str) -> Token<'_> {
    let tokens = (
        value(Token::Blank, eof),
        frame.map(Token::Frame),
        value(Token::Header, header),
        chain.map(Token::Chain),
        value(Token::Rule, alt((tag("+-+---"), tag("+---")))),
        value(Token::Source, source),
        exception,
    );
    alt(tokens).parse(without_group_bar(text)).map_or(Token::Other, |(_, token)| token)
}

/// IPython puts the exception's type before it, and loggers and progress bars put anything.
fn header(text: &str) -> IResult<&str, &str> {
    verify(rest, |text: &str| {
        text.trim_end_matches([':', ' ', '─', '╮', '┐', '-', '+'])
            .ends_with("Traceback (most recent call last)")
    })
    .parse(text)
}

fn frame(text: &str) -> IResult<&str, &str> {
    let standard = delimited(tag("File \""), take_till1(|c| c == '"'), (tag("\", line "), digit1));
    let py_file = || recognize((take_until(".py"), tag(".py"), opt(char('x'))));
    let ipython_8 = delimited(tag("File "), py_file(), (char(':'), digit1));
    let cell = recognize(alt((tag("Cell In["), tag("Cell In ["), tag("Input In ["), tag("<ipython-input-"))));
    let rooted = |path: &str| path.starts_with(['/', '~']) || path.get(1..3) == Some(":\\");
    let ipython_7 = terminated(verify(py_file(), rooted), tag(" in "));
    let pytest =
        terminated(verify(py_file(), |path: &str| !path.contains(' ')), (char(':'), digit1, tag(": in ")));
    let rich = delimited(
        tag("│ "),
        verify(py_file(), |path: &str| !path.contains(['│', '"'])),
        (char(':'), digit1, tag(" in ")),
    );
    let names_script = peek(verify(rest, |text: &str| contains(text.as_bytes(), ".py")));
    alt((standard, cell, preceded(names_script, alt((ipython_8, ipython_7, pytest, rich))))).parse(text)
}

fn source(text: &str) -> IResult<&str, ()> {
    let arrow = (take_while1(|c| c == '-'), tag("> "));
    let numbered = (opt(arrow), digit1, alt((tag(" "), eof)));
    let marks = (take_while1(|c| c == '^' || c == '~'), eof);
    let elision = alt((tag("(...)"), tag("...<"), tag("[Previous line repeated"), tag("[... skipping")));
    alt((value((), numbered), value((), marks), value((), elision), value((), alt((tag("│"), tag("╰"))))))
        .parse(text)
}

fn chain(text: &str) -> IResult<&str, Link> {
    let during = value(Link::During, tag("During handling of the above exception"));
    alt((during, value(Link::Caused, tag("The above exception was the direct cause")))).parse(text)
}

fn exception(text: &str) -> IResult<&str, Token<'_>> {
    let name = take_while1(|c: char| c.is_ascii_alphanumeric() || "._<>".contains(c));
    let is_class = |kind: &str| {
        let class = kind.rsplit('.').next().unwrap_or(kind).trim_start_matches('_');
        let from_a_module = ["error", "gaierror", "timeout"].contains(&class) && class != kind;
        class.starts_with(|c: char| c.is_ascii_uppercase()) || from_a_module
    };
    let message = alt((value(true, preceded(char(':'), alt((tag(" "), eof)))), value(false, eof)));
    (verify(name, is_class), message)
        .map(|(kind, has_message)| Token::Exception { kind, has_message })
        .parse(text)
}

/// Whether a name alone shows that it is an exception's.
pub fn is_error_name(kind: &str) -> bool {
    let class = kind.rsplit('.').next().unwrap_or(kind);
    let endings =
        ["Error", "Exception", "ExceptionGroup", "KeyboardInterrupt", "SystemExit", "StopIteration"];
    class != "Error" && endings.iter().any(|ending| class.ends_with(ending))
}

/// The frame that a line gives, where `path` is the part of it that names the file.
pub fn frame_in(text: &str, path: &str) -> Frame {
    let after = &text[path.as_ptr().addr() - text.as_ptr().addr() + path.len()..];
    let (place, call) =
        find(after.as_bytes(), " in ").map_or((after, ""), |at| (&after[..at], &after[at + 4..]));
    let function = call.split(['(', ' ']).next().unwrap_or(call);
    // A cell's own number comes before its line's.
    let (cell, place) =
        place.split_once([']', '>']).map_or((0, place), |(cell, rest)| (cell.len() + 1, rest));
    Frame {
        line: place.split(|c: char| !c.is_ascii_digit()).find_map(|number| number.parse().ok()),
        function: function.rsplit('.').next().unwrap_or(function).into(),
        ..Frame::in_file(&[path, &after[..cell]].concat())
    }
}

/// The number and text of the source line that IPython or Rich marks as running.
pub fn marked_source(text: &str) -> Option<(u64, &str)> {
    let arrow = recognize((take_while1(|c| c == '-'), tag("> ")));
    let marked: IResult<_, _> = preceded(alt((arrow, tag("│ ❱ "))), u64).parse(text);
    marked.ok().map(|(source, line)| (line, source.trim_matches([' ', '│'])))
}
