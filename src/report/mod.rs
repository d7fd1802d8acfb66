//! What an analysis returns, and how it is written for people and programs.

mod check_text;
mod diagnosis_text;
mod html;
mod inert;
mod junit;
pub(crate) mod markdown;
mod model;
pub(crate) mod outline;
mod page;
mod particulars;
mod triage;

pub use inert::{inert, inert_json};
pub use model::{
    Cause, Environment, Evidence, Fix, Gpu, Harmless, Incident, Package, Question, Report, RuledOut, SCHEMA,
    Verdict, Warning,
};
pub use page::TextStyle;
pub use particulars::{Checkpoint, Culprit, Location, Run};
pub use triage::View;

impl Report {
    /// The report as indented JSON with exact values, escaped by [`inert_json`].
    pub fn to_json(&self) -> String {
        inert_json(&serde_json::to_string_pretty(self).expect("a report's keys are all strings")) + "\n"
    }
}
