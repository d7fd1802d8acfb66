//! The time at which a line was printed, as its CI system or logger gives it.

use std::fmt;

use nom::branch::alt;
use nom::bytes::complete::take_while_m_n;
use nom::character::complete::{char, one_of};
use nom::combinator::{opt, verify};
use nom::sequence::terminated;
use nom::{IResult, Parser};

/// How far into a line its time is looked for.
const REACH: usize = 96;
const DAY: i64 = 86_400;

/// A local time. Loggers leave out the zone, often the year, and sometimes the date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    year: Option<u16>,
    /// Month and day.
    date: Option<(u16, u16)>,
    second: u32,
}

fn number<'a>(
    digits: usize,
    most: u16,
) -> impl Parser<&'a [u8], Output = u16, Error = nom::error::Error<&'a [u8]>> {
    let read = |digits: &[u8]| digits.iter().fold(0, |sum, digit| sum * 10 + u16::from(digit - b'0'));
    verify(take_while_m_n(digits, digits, |byte: u8| byte.is_ascii_digit()).map(read), move |it| *it <= most)
}

/// `2026-03-02T14:42:21`, `03/02/2026 14:42:21`, glog's `E0302 14:42:21`, or the clock alone.
fn stamp(text: &[u8]) -> IResult<&[u8], Stamp> {
    let day = |mark| (number(2, 12), opt(one_of(mark)), number(2, 31)).map(|(month, _, day)| (month, day));
    let iso = (number(4, 2999), one_of("-/"), day("-/")).map(|(year, _, date)| (Some(year), date));
    let american = (day("/"), char('/'), number(4, 2999)).map(|(date, _, year)| (Some(year), date));
    let date = terminated(alt((iso, american, day("-").map(|date| (None, date)))), one_of("T _"));
    let clock = (number(2, 23), char(':'), number(2, 59), char(':'), number(2, 60));
    let read = |(date, (hour, _, minute, _, second)): (Option<(_, _)>, (u16, _, u16, _, u16))| Stamp {
        year: date.and_then(|(year, _)| year),
        date: date.map(|(_, date)| date),
        second: u32::from(hour) * 3600 + u32::from(minute * 60 + second),
    };
    (opt(date), clock).map(read).parse(text)
}

impl Stamp {
    pub fn of(line: &[u8]) -> Option<Self> {
        let head = &line[..line.len().min(REACH)];
        let is_clock = |at: usize| line.get(at + 3) == Some(&b':') && line[at + 1].is_ascii_digit();
        memchr::memchr_iter(b':', &line[..line.len().min(REACH + 16)]).find(|at| is_clock(*at))?;
        let starts = |at: &usize| head[*at].is_ascii_digit() && (*at == 0 || !head[at - 1].is_ascii_digit());
        // With no date, a clock is a time only at the start: a progress bar shows durations.
        (0..head.len()).filter(starts).find_map(|at| {
            stamp(&line[at..]).ok().map(|(_, it)| it).filter(|it| it.date.is_some() || at <= 1)
        })
    }

    /// The seconds since `earlier`. February counts 28 days, since the year may be unknown.
    pub fn since(self, earlier: Self) -> Option<u64> {
        const BEFORE: [u16; 13] = [0, 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
        let day = |(month, day): (u16, u16)| i64::from(BEFORE[usize::from(month)] + day);
        let within = i64::from(self.second) - i64::from(earlier.second);
        let seconds = match self.date.zip(earlier.date) {
            Some((own, other)) => (day(own) - day(other)).rem_euclid(365) * DAY + within,
            None => within.rem_euclid(DAY),
        };
        // Two loggers may disagree by a little, and a time that goes back is no long wait.
        let longest = if self.date.zip(earlier.date).is_some() { 180 * DAY } else { DAY / 2 };
        u64::try_from(seconds).ok().filter(|_| seconds < longest)
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.year.iter().try_for_each(|year| write!(f, "{year}-"))?;
        self.date.iter().try_for_each(|(month, day)| write!(f, "{month:02}-{day:02} "))?;
        write!(f, "{:02}:{:02}:{:02}", self.second / 3600, self.second / 60 % 60, self.second % 60)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(line: &str) -> Option<Stamp> {
        Stamp::of(line.as_bytes())
    }

    #[test]
    fn each_loggers_time_is_read() {
        for (line, time) in [
            ("2026-03-02T14:42:21.0422330Z step 1", Some("2026-03-02 14:42:21")),
            ("03/02/2026 14:42:21 - INFO - step 1", Some("2026-03-02 14:42:21")),
            ("[rank1]:[E0302 14:42:21.520 a.cpp:1] x", Some("03-02 14:42:21")),
            ("[14:42:21] step 1", Some("14:42:21")),
            ("Epoch 1: 10%| 1/10 [01:02:03<09:00:00]", None),
        ] {
            assert_eq!(of(line).map(|it| it.to_string()).as_deref(), time, "{line}");
        }
    }

    #[test]
    fn a_wait_may_cross_the_new_year_but_not_go_back() {
        let since = |later, earlier| of(later).unwrap().since(of(earlier).unwrap());
        assert_eq!(since("W0101 00:00:10", "2025-12-31 23:59:50"), Some(20));
        assert_eq!(since("W0301 09:00:00", "2026-03-01 09:00:02"), None);
    }
}
