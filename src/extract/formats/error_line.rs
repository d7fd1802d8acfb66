//! Lines at the end of a text that report an error which no signature knows.
//!
//! Earlier in a long log, a job has gone on after them. At its end, they keep it from being called healthy.

use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_until};
use nom::character::complete::{digit1, one_of};
use nom::combinator::{eof, verify};
use nom::{IResult, Parser};

use super::Format;
use super::traceback::is_error_name;
use crate::extract::level::is_noted;
use crate::extract::lines::Line;
use crate::extract::observation::{Event, Exception, Observation};
use crate::extract::reader::Reader;
use crate::extract::signatures::is_source_code;

pub const FORMAT: Format = Format::new(&[], read).loose().anywhere();

/// What shells and loaders print when a process dies or cannot start.
const DEATHS: [&str; 18] = [
    "Segmentation fault",
    "(core dumped)",
    "Illegal instruction",
    "Fatal Python error",
    "cannot open shared object file",
    "undefined symbol: ",
    "##[error]",
    "NVRM: Xid",
    "DLL load failed",
    "] Check failed: ",
    "' panicked at ",
    "[ERROR]",
    " ERROR ",
    "[Error]",
    "[error]",
    "level=error",
    "level=ERROR",
    "FATAL",
];
/// Words that make a line doubtful, though programs that succeed print them too.
const DOUBTS: [&str; 29] = [
    "error",
    "failed",
    "failure",
    "fatal",
    "cannot",
    "could not",
    "can't",
    "couldn't",
    "unable to",
    "not found",
    "timed out",
    "timeout ",
    "killed",
    " nan",
    "out of memory",
    "has no attribute",
    "not supported",
    "not available",
    "denied",
    "mismatch",
    "not installed",
    "no such ",
    "missing",
    "corrupt",
    "does not exist",
    " died",
    "not compatible",
    "incompatible",
    "invalid",
];

/// `error: ...`, `ERROR: ...`, `a.cu(3): error: ...`, `a.cpp(3): fatal error C1189: ...`, `Killed`
fn error(text: &str) -> IResult<&str, ()> {
    let word = || alt((tag_no_case("fatal error"), tag_no_case("error"), tag_no_case("fatal")));
    let colon = || alt((tag(": ").map(drop), (tag(" "), one_of("C#"), digit1, tag(":")).map(drop)));
    let origin = (verify(take_until(": "), |origin: &str| origin.split(' ').count() <= 2), tag(": "));
    let forms = (
        (word(), colon()).map(drop),
        (origin, word(), colon()).map(drop),
        (alt((tag("Killed"), tag("^C"))), eof).map(drop),
        tag("× ").map(drop),
        tag("CMake Error").map(drop),
    );
    alt(forms).parse(text)
}

fn read(reader: &mut Reader, line: &Line) {
    let is_last = reader.is_near_end(line);
    if !(is_last || reader.edges.is_paste) || is_source_code(line) {
        return;
    }
    let text = line.text.as_str();
    let is_noted = is_noted(text, 0..text.len());
    let kind = embedded_exception(text).filter(|_| !is_noted);
    if reader.matched.contains(&line.span.start) {
        return kind.into_iter().for_each(|kind| raise_matches(reader, line, kind));
    }
    if reader.claim_on(line).is_some() {
        return;
    }
    let is_killed = text.ends_with(" Killed") && text.contains(": line ");
    let is_error =
        is_killed || error(text).is_ok() || kind.is_some() || DEATHS.iter().any(|death| text.contains(death));
    if is_error && is_last {
        let (kind, quote) = (kind.unwrap_or("").into(), reader.quote(line, text));
        let exception = Exception { kind, quote, message: text.into(), ..Exception::default() };
        reader.observations.push(Observation::Event(Event::Raised(vec![exception])));
    } else if !is_noted {
        let lower = text.to_ascii_lowercase();
        if is_error || DOUBTS.iter().any(|doubt| lower.contains(doubt)) {
            reader.observations.push(Observation::Doubt(reader.quote(line, text)));
        }
    }
}

/// Makes an exception of the event that the signatures have made of `line`.
fn raise_matches(reader: &mut Reader, line: &Line, kind: &str) {
    let quote = reader.quote(line, &line.text);
    let mut own = reader.observations.iter_mut().rev().take_while(|it| it.place() == quote.place);
    let Some(Observation::Event(event)) = own.find(|it| matches!(it, Observation::Event(_))) else { return };
    if let Event::Line { matches, module: None } = event {
        let (kind, message, matches) = (kind.into(), line.text.clone(), std::mem::take(matches));
        *event = Event::Raised(vec![Exception { kind, message, matches, quote, ..Exception::default() }]);
    }
}

/// The type of an exception that a logger or a person put after words of their own: `... with ValueError: why`,
/// or `loading the model: KeyError`.
fn embedded_exception(text: &str) -> Option<&str> {
    let name_in =
        |before| str::rsplit(before, |c: char| !c.is_ascii_alphanumeric() && !"._".contains(c)).next();
    let before_colons = text.match_indices(": ").filter_map(|(at, _)| name_in(&text[..at]));
    let last = text.rsplit_once(": ").map(|(_, last)| last).filter(|last| !last.contains(' '));
    before_colons.chain(last).find(|name| is_error_name(name) && *name != "Exception")
}

#[cfg(test)]
mod tests {
    use crate::report::Verdict;

    fn verdict(line: &str) -> Verdict {
        crate::analyze(format!("Python 3.11.2\n{line}\n").as_bytes()).verdict
    }

    #[test]
    fn an_unknown_error_is_a_failure() {
        for line in [
            "ERROR: the widget is bent",
            "a.cu(3): error: expected a name",
            "a.cpp(3): fatal error C1083: no file",
            "Killed",
            "Aborted (core dumped)",
        ] {
            assert_eq!(verdict(line), Verdict::Failure, "{line}");
        }
    }

    #[test]
    fn a_doubtful_line_is_neither_failure_nor_health() {
        assert_eq!(verdict("the upload failed, moving on"), Verdict::Unknown);
        assert_eq!(verdict("the upload is done"), Verdict::Healthy);
    }

    #[test]
    fn a_job_that_went_on_for_long_has_survived_its_error_line() {
        assert_eq!(
            verdict(&format!("ERROR: the widget is bent\n{}", "step 1 loss 0.5\n".repeat(10_000))),
            Verdict::Healthy
        );
    }
}
