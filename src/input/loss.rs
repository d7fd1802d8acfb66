//! What of an input could not be read, and the sentence that says so.

use std::io;

use super::unpack::{FREE_BYTES, MOST_LAYERS, MOST_MEMBERS, MOST_RATIO};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Loss {
    Empty,
    Binary,
    /// Data of this format ends early.
    Truncated(&'static str),
    /// It cannot be unpacked further, for this reason.
    Damaged(&'static str, String),
    Unsupported(String),
    TooDeep,
    TooLarge,
    TooMany,
}

impl Loss {
    pub fn of(format: &'static str, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Truncated(format),
            _ => Self::Damaged(format, error.to_string()),
        }
    }

    /// Whether the part that was not read could hold an error.
    pub fn hides_text(&self) -> bool {
        !matches!(self, Self::Empty | Self::Binary)
    }

    pub fn describe(&self, input: &str) -> String {
        let rest = "What came before was read.";
        match self {
            Self::Empty => {
                format!("{input} is empty. Errors go to standard error, so capture them with 2>&1.")
            }
            Self::Binary => format!("{input} is binary data, not a text log."),
            Self::Truncated(format) => {
                format!("{input} is a truncated {format} file, so its end is missing. {rest}")
            }
            Self::Damaged(format, why) => {
                format!("{input} cannot be unpacked to its end as {format} ({why}). {rest}")
            }
            Self::Unsupported(what) => format!("{input} is {what}, and was not read. Unpack it first."),
            Self::TooDeep => {
                format!(
                    "{input} is nested in more than {MOST_LAYERS} layers of compression and archives, and was not read."
                )
            }
            Self::TooLarge => format!(
                "{input} expands past the limit of {} GiB plus {MOST_RATIO} times its size. {rest} Unpack it first to have all of it read.",
                FREE_BYTES >> 30
            ),
            Self::TooMany => format!("{input} holds more than {MOST_MEMBERS} files. {rest}"),
        }
    }
}
