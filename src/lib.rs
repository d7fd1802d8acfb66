//! Names the root cause of a failed GPU or machine-learning job from its log, offline.
//!
//! ```
//! let log = "RuntimeError: The NVIDIA driver on your system is too old (found version 11040).";
//! let report = logdoc::analyze(log.as_bytes());
//! assert_eq!(report.incidents[0].causes[0].id, "driver.too-old");
//! println!("{}", report.to_text(Default::default()));
//! ```
//!
//! [`Analyzer`] reads streams and several inputs, [`check`] tests a set-up before it is installed, and
//! [`explain`] looks up a cause, error code, GPU or release. The library touches no file, clock or network.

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

/// Diagnoses one text. Any bytes give a report.
pub fn analyze(log: &[u8]) -> Report {
    let mut analyzer = Analyzer::new();
    analyzer.read("", log).expect("reading a slice cannot fail");
    analyzer.finish()
}
