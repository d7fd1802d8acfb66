//! The lines by which pytest, unittest and CTest say which test the output belongs to, and how it ended.

mod pytest_failure;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_until};
use nom::character::complete::{char, digit1};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::Format;
use crate::extract::job::{Runner, Test, TestMark};
use crate::extract::lines::Line;
use crate::extract::observation::Observation;
use crate::extract::reader::Reader;

pub const FORMAT: Format = Format::new(
    &[
        "____ test",
        "____ ERROR",
        "short test summary",
        " RERUN  ",
        " RERUN [",
        "FAILED test",
        "ERROR: test",
        "FAIL: test",
        " tests in ",
        "***Failed",
        "***Exception",
        "***Timeout",
        "% tests passed",
        "..   Passed",
    ],
    read,
)
.with_clues(&["test", "::", "ran "]);

/// The lines after a rerun in which its outcome is expected.
const MOST_TO_OUTCOME: usize = 8;

/// `____ TestBatches.test_empty ____`
fn pytest_heading(text: &str) -> Option<&str> {
    let name =
        text.strip_prefix('_')?.strip_suffix('_')?.trim_matches('_').strip_prefix(' ')?.strip_suffix(' ')?;
    let name = ["ERROR at setup of ", "ERROR at teardown of ", "ERROR collecting "]
        .iter()
        .fold(name, |name, it| name.trim_start_matches(it));
    (name.to_ascii_lowercase().contains("test") && !name.split('[').next()?.contains(' ')).then_some(name)
}

/// `FAIL: test_total (tests.LayerTest)`, to which Python 3.11 adds the method.
fn unittest_heading(text: &str) -> IResult<&str, String> {
    let names =
        (take_till1(|c| c == ' '), delimited(tag(" ("), take_till1(|c| c == ')' || c == ' '), char(')')));
    let id = |(method, class): (&str, &str)| {
        format!("{}.{method}", class.strip_suffix(&format!(".{method}")).unwrap_or(class))
    };
    preceded(alt((tag("FAIL: "), tag("ERROR: "))), names).map(id).parse(text).and_then(|(rest, id)| {
        if id.contains(".test") { Ok((rest, id)) } else { nom::combinator::fail().parse(text) }
    })
}

/// `2/3 Test #2: second_gpu ....***Failed`, with the rest of the line.
fn ctest_outcome(text: &str) -> IResult<&str, &str> {
    preceded((take_until("Test #"), tag("Test #"), digit1, tag(": ")), take_till1(|c| c == ' ')).parse(text)
}

/// The node id in `FAILED tests/a.py::test_b - why`.
pub fn pytest_failed(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("FAILED ")?;
    let rest = rest.strip_prefix('[').and_then(|timed| timed.split_once("] ")).map_or(rest, |(_, rest)| rest);
    rest.split(" - ").next().filter(|id| id.contains(".py::"))
}

fn mark(reader: &Reader, line: &Line) -> Option<TestMark> {
    let text = line.text.as_str();
    let test = |runner, name: &str| Test { runner, name: name.into() };
    let ends = text.contains("= short test summary")
        || text.contains("% tests passed")
        || text.starts_with("Ran ") && text.contains(" in ");
    if let Some(name) = pytest_heading(text) {
        Some(TestMark::Starts(test(Runner::Pytest, name)))
    } else if let Ok((_, id)) = unittest_heading(text) {
        Some(TestMark::Starts(test(Runner::Unittest, &id)))
    } else if let Ok((rest, name)) = ctest_outcome(text) {
        Some(if rest.contains("***") {
            TestMark::Starts(test(Runner::Ctest, name))
        } else {
            TestMark::Passed(name.into())
        })
    } else if let Some((id, _)) = text.split_once(" RERUN").filter(|(id, _)| id.contains("::")) {
        let passes = |next: Line| next.text.strip_prefix(id).is_some_and(|rest| rest.starts_with(" PASSED"));
        reader.lines.after(line).take(MOST_TO_OUTCOME).any(passes).then(|| TestMark::Flaky(id.into()))
    } else {
        pytest_failed(text).map(|id| TestMark::Failed(id.into())).or(ends.then_some(TestMark::Ends))
    }
}

fn read(reader: &mut Reader, line: &Line) {
    let Some(mark) = mark(reader, line) else { return };
    let is_pytests = matches!(&mark, TestMark::Starts(test) if test.runner == Runner::Pytest);
    reader.observations.push(Observation::Test(reader.place(line), mark));
    if is_pytests {
        pytest_failure::read(reader, line);
    }
}
