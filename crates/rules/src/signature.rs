//! Rows that say what a line means. `docs/patterns.md` is the reference for their keys.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::cause::Fix;
use crate::condition::Condition;
use crate::fact::Key;
use crate::need::Need;
use crate::template::Template;
use crate::value::Kind;

vocabulary! {
    /// What a matching line is, from most to least grave.
    Role {
        Error = "error",
        Fallback = "fallback",
        Symptom = "symptom",
        Warning = "warning",
        Harmless = "harmless",
 Success = "success",
 Context = "context",
        Fact = "fact",
    }
}

/// A `[[signature]]` row.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the keys are documented for those who write rows")]
pub struct Signature {
    pub id: String,
    #[serde(rename = "match")]
    pub pattern: String,
    pub role: Role,
    /// After compilation this includes what `like` brings.
    #[serde(default)]
    pub suggests: BTreeMap<String, f64>,
    pub like: Option<String>,
    pub package: Option<String>,
    pub variant: Option<String>,
    pub note: Option<Template>,
    #[serde(default)]
    pub captures: BTreeMap<String, Kind>,
    #[serde(default)]
    pub states: BTreeMap<Key, String>,
    #[serde(default)]
    pub when: Vec<Condition>,
    #[serde(default)]
    pub unless: Vec<Condition>,
    #[serde(default)]
    pub supersedes: Vec<String>,
    #[serde(default)]
    pub asynchronous: bool,
    #[serde(default)]
    pub settles: Vec<String>,
    #[serde(default)]
    pub fix: Vec<Fix>,
    pub source: String,
    pub examples: Vec<String>,
    #[serde(default)]
    pub counterexamples: Vec<String>,
    /// Lower-case literals, one of which is in every match. The compiler fills this in.
    #[serde(default)]
    pub anchors: Vec<String>,
    /// All the literals that a match needs. The compiler fills this in too.
    #[serde(default)]
    pub need: Need,
    /// Whether one digit for another can change whether it matches. The compiler fills this in too.
    #[serde(default)]
    pub tells_digits: bool,
}

impl Signature {
    /// The cause that it suggests most, with its weight.
    pub fn strongest(&self) -> Option<(&str, f64)> {
        self.suggests.iter().map(|(id, weight)| (id.as_str(), *weight)).max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// A `[[guess]]` row.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the keys are documented for those who write rows")]
pub struct Guess {
    pub id: String,
    #[serde(default)]
    pub when: Vec<Condition>,
    #[serde(default)]
    pub unless: Vec<Condition>,
    pub suggests: BTreeMap<String, f64>,
    pub note: Option<Template>,
}

/// The fact or capture that a named group gives. Alternatives cannot share a name, so `gpu2` gives `gpu` too.
pub fn value_name(group: &str) -> &str {
    group.trim_end_matches(|c: char| c.is_ascii_digit())
}
