//! Errors that a program or a person gives by number alone: `CUDA error (34)`, `cudaSetDevice err: 999`, `Xid 62`.

use logdoc_rules::database::{Code, Family};
use nom::branch::alt;
use nom::bytes::complete::{tag_no_case, take_while1};
use nom::character::complete::{satisfy, u32};
use nom::combinator::{not, verify};
use nom::multi::many_m_n;
use nom::sequence::terminated;
use nom::{IResult, Parser};

use super::Format;
use crate::extract::lines::Line;
use crate::extract::reader::Reader;
use crate::extract::signatures;

pub const FORMAT: Format = Format::new(&["CUDA error", "CUDA failure", "init failure"], read)
    .loose()
    .with_clues(&["cu", "xid", "nccl"]);

const FAILURES: [&str; 7] = ["error", "err", "failure", "failed", "status", "returned", "result"];
const FILLERS: [&str; 9] =
    ["code", "with", "init", "initialization", "runtime", "driver", "api", "call", "is"];
/// Lower numbers changed their meaning at CUDA 10.1, but for these.
const STEADY: [u32; 6] = [2, 34, 35, 46, 98, 99];

fn gap(text: &str) -> IResult<&str, &str> {
    take_while1(|c| " :=()[]#'\"".contains(c)).parse(text)
}

fn number(text: &str) -> IResult<&str, u32> {
    let more = alt((
        satisfy(|c| c.is_alphanumeric() || c == '-' || c == '/').map(drop),
        (satisfy(|c| ".:".contains(c)), u32).map(drop),
    ));
    terminated(u32, not(more)).parse(text)
}

/// `cuda` or one of its functions, a few words of which one says that it failed, and the number.
fn cuda(text: &str) -> IResult<&str, u32> {
    let letters = || take_while1(|c: char| c.is_ascii_alphabetic());
    let is_cudas = |name: &str| {
        let is_call = |rest: &str| rest.starts_with(|c: char| c.is_ascii_uppercase());
        ["cuda", "cudart", "nvcuda", "cuInit"].iter().any(|it| name.eq_ignore_ascii_case(it))
            || ["cuda", "cu"].iter().any(|it| name.strip_prefix(it).is_some_and(is_call))
    };
    let is_among = |words: &[&str], word: &str| words.iter().any(|it| word.eq_ignore_ascii_case(it));
    let word = verify(letters(), |word: &str| is_among(&FAILURES, word) || is_among(&FILLERS, word));
    let words = verify(many_m_n(1, 5, (gap, word)), |words: &Vec<_>| {
        words.iter().any(|(_, it)| is_among(&FAILURES, it))
    });
    (verify(letters(), is_cudas), words, gap, number).map(|(.., number)| number).parse(text)
}

fn xid(text: &str) -> IResult<&str, u32> {
    (tag_no_case("xid"), alt((tag_no_case(" error "), gap)), number).map(|(.., number)| number).parse(text)
}

fn read(reader: &mut Reader, line: &Line) {
    if reader.matched.contains(&line.span.start) {
        return;
    }
    let text = line.text.as_str();
    let is_start = |at: &usize| !text[..*at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    let mut starts = text.match_indices(['c', 'C', 'n', 'x', 'X']).map(|(at, _)| at).filter(is_start);
    let database = reader.knowledge.database();
    let spelt = |at: usize| match (cuda(&text[at..]), xid(&text[at..])) {
        (Ok((_, number)), _) if number >= 100 || STEADY.contains(&number) => {
            let newest = database.toolkits.last()?.version.into();
            let is_current = |it: &Code| it.versions.as_ref().is_none_or(|range| range.contains(&newest));
            let mut codes =
                database.codes.iter().filter(|it| it.family == Family::Cuda && it.number == number);
            codes.find(|it| is_current(it)).map(|it| it.name.clone())
        }
        (_, Ok((_, number))) => Some(format!("Detected XID {number}")),
        _ => None,
    };
    if let Some(spelt) = starts.find_map(spelt) {
        signatures::read_as(reader, line, &spelt);
    }
}

#[cfg(test)]
mod tests {
    fn cause(line: &str) -> Option<String> {
        Some(crate::analyze(line.as_bytes()).incidents.first()?.causes.first()?.id.clone())
    }

    #[test]
    fn a_number_means_what_its_name_does() {
        for (line, expected) in [
            ("engine: cudaGetDeviceCount() failed with status 803", "driver.version-mismatch"),
            ("Cannot start: CUDA error (34) at context.cpp:12", "driver.stub-library"),
            ("The kernel log has Xid 79 twice a week.", "hardware.fell-off-bus"),
        ] {
            assert_eq!(cause(line).as_deref(), Some(expected), "{line}");
        }
    }

    #[test]
    fn other_numbers_are_no_codes() {
        for line in
            ["CUDA driver 535.54 is installed", "cuda init 100 steps", "cuda status: 100.0", "CUDA status 0"]
        {
            assert_eq!(cause(line), None, "{line}");
        }
    }
}
