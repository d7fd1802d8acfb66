//! Turns many jobs' logs into a short list of problems. `docs/triage.md` describes the result.
//!
//! ```
//! use logdoc::triage::{Fleet, Source};
//!
//! let (rules, mut fleet) = (logdoc::rules::Rules::default(), Fleet::new());
//! for (path, log) in [("a.log", "KeyError: 'loss'"), ("b.log", "[rank3]: KeyError: 'loss'")] {
//!     Source::new(path).read(&rules, log.as_bytes(), |outcome| fleet.add(outcome));
//! }
//! assert_eq!(fleet.finish(None).groups[0].count, 2);
//! ```

mod baseline;
mod fleet;
mod hosts;
mod model;
mod outcome;
mod source;
mod standouts;

pub use baseline::Baseline;
pub use fleet::Fleet;
pub use model::{Entry, Example, FailedTest, Gone, Group, Noise, Standout, Trend, Triage, Unreadable};
pub use outcome::Outcome;
pub use source::Source;

use crate::report::inert_json;

impl Triage {
    /// The whole result as indented JSON. It can be the [`Baseline`] of a later run.
    pub fn to_json(&self) -> String {
        inert_json(&serde_json::to_string_pretty(self).expect("its keys are all strings")) + "\n"
    }

    /// One line of JSON for each log.
    pub fn json_lines(&self) -> impl Iterator<Item = String> {
        self.entries.iter().map(|entry| inert_json(&entry.to_json().to_string()) + "\n")
    }
}
