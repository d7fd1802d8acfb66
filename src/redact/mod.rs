//! Keeps secrets out of reports, and secrets and personal details out of a log that is to be posted.

mod excerpt;
mod finding;
mod personal;
mod pseudonyms;
mod report;
mod secrets;
mod stream;
mod uncoloured;
mod vocabulary;
mod words;

pub(crate) use excerpt::excerpt;
pub(crate) use report::{masked, masked_text};
pub use stream::{Redactor, Replaced};
