//! The prefixes of CI systems, containers, launchers and forums.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_until, take_while_m_n, take_while1};
use nom::character::complete::{alpha1, char, digit1, one_of, space0, space1, u32};
use nom::combinator::{eof, opt, peek, recognize, value, verify};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::Mark;

#[derive(Clone, Copy)]
pub enum Prefix {
    Rank(u32),
    Process(u32),
    Mark(Mark),
    Other,
}

/// With the padding that aligns it to the longest name.
const LONGEST_SERVICE: usize = 128;

type Parsed<'a, T = ()> = IResult<&'a [u8], T, ()>;

/// Most lines have no prefix, which their first byte settles.
#[inline]
pub fn prefix(text: &[u8]) -> Parsed<'_, Prefix> {
    let other = |()| Prefix::Other;
    match text.first() {
        Some(b'[') if matches!(text.get(1), Some(b'r' | b'd')) => {
            rank(text).map(|(rest, it)| (rest, Prefix::Rank(it)))
        }
        Some(b'[') => {
            alt((mpirun_tag.map(Prefix::Rank), alt((time_stamp, kubectl, markup)).map(other))).parse(text)
        }
        Some(b'0'..=b'9') => {
            alt((time_stamp.map(other), slurm_label.map(Prefix::Rank), buildkit.map(other))).parse(text)
        }
        Some(b' ' | b'\t') if text.trim_ascii_start().first().is_some_and(u8::is_ascii_digit) => {
            slurm_label.map(Prefix::Rank).parse(text)
        }
        Some(b'(') => worker.map(Prefix::Process).parse(text),
        Some(b'#') => buildkit.map(other).parse(text),
        Some(b'>') => value(Prefix::Mark(Mark::Pointer), (char('>'), gap)).parse(text),
        Some(b'<' | b'`' | 0xef) => markup.map(other).parse(text),
        Some(b'E') => {
            alt((value(Prefix::Mark(Mark::Error), pytest_error), vllm_record.map(other))).parse(text)
        }
        Some(b'A'..=b'Z') if text.get(3) == Some(&b' ') => journald.map(other).parse(text),
        Some(b'a'..=b'z') if memchr::memchr(b'|', &text[..text.len().min(LONGEST_SERVICE)]).is_some() => {
            compose.map(other).parse(text)
        }
        _ => Err(nom::Err::Error(())),
    }
}

fn digits<'a>(count: usize) -> impl Parser<&'a [u8], Output = &'a [u8], Error = ()> {
    take_while_m_n(count, count, |byte: u8| byte.is_ascii_digit())
}

/// Text like `model`, in which a zero stands for any digit.
fn shaped<const N: usize>(model: &[u8; N]) -> impl Fn(&[u8]) -> Parsed<'_> {
    move |text| {
        let fits =
            |(byte, model): (&u8, &u8)| if *model == b'0' { byte.is_ascii_digit() } else { byte == model };
        let split = text.split_first_chunk::<N>().filter(|(head, _)| head.iter().zip(model).all(fits));
        split.map(|(_, rest)| (rest, ())).ok_or(nom::Err::Error(()))
    }
}

fn clock(text: &[u8]) -> Parsed<'_> {
    value((), (shaped(b"00:00:00"), opt((char('.'), digit1)))).parse(text)
}

fn gap(text: &[u8]) -> Parsed<'_> {
    value((), peek(alt((space1, eof)))).parse(text)
}

/// GitHub Actions, Azure, Jenkins, GitLab with its stream number, and Kubernetes' CRI with its stream name.
fn time_stamp(text: &[u8]) -> Parsed<'_> {
    let zone = alt((value((), char('Z')), value((), (one_of("+-"), digits(2), opt(char(':')), digits(2)))));
    let instant = (shaped(b"0000-00-00T"), clock, zone);
    let gitlab = value((), (char(' '), digits(2), one_of("OE"), alt((value((), char('+')), gap))));
    let cri = value((), (alt((tag(" stdout "), tag(" stderr "))), one_of("FP"), gap));
    value((), (opt(char('[')), instant, opt(char(']')), alt((gitlab, cri, gap)))).parse(text)
}

/// `#12 3.456`, or in the summary of a failed step the seconds alone, which always have four digits.
fn buildkit(text: &[u8]) -> Parsed<'_> {
    let seconds = || recognize((digit1, char('.'), digit1));
    let alone = verify(seconds(), |it: &[u8]| it.len() == 5);
    value((), (alt((preceded((char('#'), digit1, char(' ')), seconds()), alone)), gap)).parse(text)
}

/// `Mar 02 14:42:21 host unit[12]:`
fn journald(text: &[u8]) -> Parsed<'_> {
    let word = || take_till1(|byte| byte == b' ');
    let month = take_while_m_n(3, 3, |byte: u8| byte.is_ascii_alphabetic());
    let unit = verify(word(), |unit: &[u8]| unit.ends_with(b":"));
    value((), (month, space1, digit1, char(' '), clock, char(' '), word(), char(' '), unit)).parse(text)
}

/// `[pod/name/container]`
fn kubectl(text: &[u8]) -> Parsed<'_> {
    value((), (tag("[pod/"), take_till1(|byte| byte == b']' || byte == b' '), char(']'))).parse(text)
}

/// `trainer-1  |`, or a container's own name, which two spaces follow.
fn compose(text: &[u8]) -> Parsed<'_> {
    let service = take_while1(|byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    let is_service = |(name, spaces): &(&[u8], &[u8])| {
        spaces.len() == 2
            || name.iter().rfind(|byte| !byte.is_ascii_digit()).is_some_and(|it| b"-_.".contains(it))
    };
    value((), (verify((service, space1), is_service), char('|'), gap)).parse(text)
}

/// `ERROR 03-02 14:42:21 [core.py:515]`, which vLLM puts before each line of a traceback.
fn vllm_record(text: &[u8]) -> Parsed<'_> {
    let place = verify(take_till1(|byte| byte == b']' || byte == b' '), |it: &[u8]| it.contains(&b':'));
    value((), (tag("ERROR "), digits(2), char('-'), digits(2), char(' '), clock, char(' '), place, char(']')))
        .parse(text)
}

fn pytest_error(text: &[u8]) -> Parsed<'_> {
    alt((value((), (tag("E  "), gap)), value((), (char('E'), space0, eof)))).parse(text)
}

/// The tags that open a block of code, and a byte-order mark.
fn markup(text: &[u8]) -> Parsed<'_> {
    let tags = ["\u{feff}", "[b]", "[code]", "[quote]", "`<pre>", "<pre>", "<code>"].map(tag);
    value((), alt(tags)).parse(text)
}

/// `[rank3]:`, and torchrun's `[default3]:`
fn rank(text: &[u8]) -> Parsed<'_, u32> {
    // Without combinators, since a distributed job has it on every line.
    let parse = || {
        let rest = text.strip_prefix(b"[rank").or_else(|| text.strip_prefix(b"[default"))?;
        let (digits, rest) = rest.split_at(rest.iter().take(9).take_while(|it| it.is_ascii_digit()).count());
        let number = digits.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0'));
        Some((rest.strip_prefix(b"]:").filter(|_| !digits.is_empty())?, number))
    };
    parse().ok_or(nom::Err::Error(()))
}

/// ` 3:`, from `srun --label`
fn slurm_label(text: &[u8]) -> Parsed<'_, u32> {
    delimited(space0, u32, (char(':'), gap)).parse(text)
}

/// `[1,3]<stderr>:`, and SageMaker's `[1,mpirank:3,algo-1]<stderr>:`
fn mpirun_tag(text: &[u8]) -> Parsed<'_, u32> {
    let host = opt((char(','), take_till1(|byte| byte == b']' || byte == b' ')));
    delimited((char('['), digit1, char(','), opt(tag("mpirank:"))), u32, (host, tag("]<"), alpha1, tag(">:")))
        .parse(text)
}

/// `(TrainWorker pid=812, ip=10.0.0.3)`, from Ray and vLLM
fn worker(text: &[u8]) -> Parsed<'_, u32> {
    let inside = delimited(char('('), take_till1(|byte| byte == b')'), char(')'));
    terminated(inside.and_then(preceded((take_until("pid="), tag("pid=")), u32)), gap).parse(text)
}
