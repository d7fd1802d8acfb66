//! Names the root cause of a failed GPU or machine-learning job from its log, offline.
//!
//! ```
//! let log = "RuntimeError: The NVIDIA driver on your system is too old (found version 11040).";
//! let report = logdoc::analyze(log.as_bytes());
//!
//! let incident = &report.incidents[0];
//! assert_eq!(incident.causes[0].id, "driver.too-old");
//! assert_eq!(incident.causes[0].evidence[0].line, 1);
//! assert_eq!(incident.action, "fix-environment");
//! println!("{}", report.to_text(Default::default()));
//! ```
//!
//! A [`Report`] holds the failures as [incidents](report::Incident), the primary one first. Each has its
//! likely [causes](report::Cause), best first, with the lines that show them and their fixes. A healthy log
//! has no incident, and an error that no rule explains has no cause.
//!
//! # Where to start
//!
//! | to | use |
//! |---|---|
//! | diagnose a text in memory | [`analyze`] |
//! | read files or streams of any size, or add facts that they lack | [`Analyzer`] |
//! | write a report | [`Report::to_text`], [`to_json`](Report::to_json), [`to_markdown`](Report::to_markdown), [`to_html`](Report::to_html), [`to_junit`](Report::to_junit), or serde |
//! | test a set-up before it is installed | [`check`] |
//! | look up a cause, an error code, a GPU or a release | [`explain`] |
//! | group the logs of many jobs | [`triage`] |
//! | decide what to reply to a bug report | [`bot`] |
//! | remove secrets and personal details from a log | [`Redactor`] |
//! | add your own patterns | [`rules`] |
//!
//! # What you can rely on
//!
//! - The library touches no file, clock, process or network: its knowledge is built in. It starts threads
//!   only where you give it a number of them.
//! - Any bytes give a report, in bounded memory, and the same bytes give the same report.
//! - Cause ids, actions and JSON fields are stable. Wording and confidences change as the knowledge does.
//! - A report's fields quote the log, with its known secrets masked. The `to_` methods make that text safe
//!   to show; if you print a field yourself, pass it through [`report::inert`].
//!
//! # Cargo features
//!
//! The default features only build the `logdoc` command. With `default-features = false` the library is the
//! same, and needs no C compiler.
//!
//! # A whole program
//!
//! ```no_run
#![doc = include_str!("../examples/diagnose.rs")]
//! ```

mod analyzer;
pub mod bot;
pub mod check;
mod compat;
mod diagnose;
mod digest;
pub mod explain;
mod extract;
mod fingerprint;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod input;
mod instructions;
mod invalid_value;
mod knowledge;
mod normalize;
mod pipeline;
mod redact;
pub mod report;
pub mod rules;
mod scan;
mod search;
pub mod triage;
mod unwrap;
#[cfg(feature = "web")]
#[doc(hidden)]
pub mod web;

pub use analyzer::Analyzer;
pub use invalid_value::InvalidValue;
pub use redact::{Redactor, Replaced};
pub use report::Report;

/// Diagnoses one text, which may be compressed or an archive. Any bytes give a report.
pub fn analyze(log: &[u8]) -> Report {
    let mut analyzer = Analyzer::new();
    analyzer.read("", log).expect("reading a slice cannot fail");
    analyzer.finish()
}
