//! The ways in which a call to a service fails, by what should be done next.

use std::fmt;

use jiff::{SignedDuration, Timestamp};

#[derive(Debug)]
pub struct Failure {
    pub trouble: Trouble,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    /// A rate limit, with its end if the service gave one. The call had no effect.
    Limited(Option<Timestamp>),
    /// An outage. A write may have taken effect all the same.
    Passing,
    /// The token is wrong or lacks a right, which an operator can mend.
    Denied,
    /// It will never work.
    Lasting,
}

pub type Result<T> = std::result::Result<T, Failure>;

const LONGEST_BACK_OFF: SignedDuration = SignedDuration::from_mins(15);
/// What GitHub asks of a client that is limited with no time given.
const UNSTATED_LIMIT: SignedDuration = SignedDuration::from_mins(1);

impl Failure {
    pub fn passing(message: impl Into<String>) -> Self {
        Self { trouble: Trouble::Passing, message: message.into() }
    }

    pub fn lasting(message: impl Into<String>) -> Self {
        Self { trouble: Trouble::Lasting, message: message.into() }
    }

    /// When to try again, after `earlier` failures in a row before this one.
    pub fn retry_at(&self, now: Timestamp, earlier: u32) -> Timestamp {
        let back_off = |first: SignedDuration| now + (first * (1 << earlier.min(10))).min(LONGEST_BACK_OFF);
        match self.trouble {
            Trouble::Limited(Some(end)) => end.max(now + SignedDuration::from_secs(1)),
            Trouble::Limited(None) => back_off(UNSTATED_LIMIT),
            _ => back_off(SignedDuration::from_secs(1)),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(trouble: Trouble, earlier: u32) -> i64 {
        Failure { trouble, message: String::new() }.retry_at(Timestamp::UNIX_EPOCH, earlier).as_second()
    }

    #[test]
    fn waits_double_up_to_a_quarter_of_an_hour() {
        assert_eq!([0, 1, 4, 10, 400].map(|it| wait(Trouble::Passing, it)), [1, 2, 16, 900, 900]);
        assert_eq!([0, 1].map(|it| wait(Trouble::Limited(None), it)), [60, 120]);
    }

    #[test]
    fn a_stated_limit_is_obeyed_exactly_unless_it_is_already_over() {
        assert_eq!(wait(Trouble::Limited(Timestamp::from_second(3000).ok()), 5), 3000);
        assert_eq!(wait(Trouble::Limited(Timestamp::from_second(-5).ok()), 0), 1);
    }
}
