//! Rows that describe causes, weigh them and fix them. `docs/patterns.md` is the reference for their keys.
#![expect(missing_docs, reason = "the keys are documented for those who write rows")]

use serde::{Deserialize, Serialize};

use crate::condition::Condition;
use crate::fact::Relation;
use crate::range::Range;
use crate::template::Template;

vocabulary! {
    /// What an operator should do about a cause.
    Action {
        FixEnvironment = "fix-environment",
        FixCode = "fix-code",
        FixData = "fix-data",
        Resize = "resize",
        Retry = "retry",
        RestartContainer = "restart-container",
        DrainNode = "drain-node",
        Investigate = "investigate",
        None = "none",
    }
}

/// A `[[cause]]` row.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cause {
    pub id: String,
    pub summary: Vec<Template>,
    pub explanation: String,
    pub action: Action,
    #[serde(default)]
    pub self_evident: bool,
    #[serde(default)]
    pub conflicts: Vec<Relation>,
    #[serde(default)]
    pub weigh: Vec<Weigh>,
    #[serde(default)]
    pub act: Vec<Act>,
    #[serde(default)]
    pub fix: Vec<Fix>,
    pub source: String,
}

/// Something that speaks for or against a cause.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weigh {
    #[serde(default)]
    pub when: Vec<Condition>,
    #[serde(default)]
    pub unless: Vec<Condition>,
    #[serde(default)]
    pub weight: f64,
    #[serde(default)]
    pub rules_out: bool,
    pub at_most: Option<f64>,
    pub note: Option<Template>,
}

/// An action that replaces a cause's own.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Act {
    #[serde(default)]
    pub when: Vec<Condition>,
    #[serde(default)]
    pub unless: Vec<Condition>,
    pub action: Action,
}

vocabulary! {
    /// What the solver is asked for, in place of a written fix.
    Solve {
        Conflict = "conflict",
        Build = "build",
    }
}

/// One way to repair a cause.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fix {
    #[serde(default)]
    pub when: Vec<Condition>,
    #[serde(default)]
    pub unless: Vec<Condition>,
    pub solve: Option<Solve>,
    #[serde(default)]
    pub last_resort: bool,
    pub summary: Option<Template>,
    #[serde(default)]
    pub commands: Vec<Template>,
    pub verify: Option<Template>,
    pub risk: Option<String>,
    #[serde(default)]
    pub needs_root: bool,
}

/// A `[[question]]` row.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    pub fact: String,
    pub causes: Vec<String>,
    #[serde(default)]
    pub when: Vec<Condition>,
    #[serde(default)]
    pub unless: Vec<Condition>,
    pub command: Template,
    pub why: Template,
}

vocabulary! {
    /// A part of the system that a fix may change.
    Component {
        Cudnn = "cudnn",
        Gcc = "gcc",
        Python = "python",
        Toolkit = "toolkit",
        Driver = "driver",
    }
}

/// A `[[recipe]]` row: how to put a version of a component on one kind of system.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub component: Component,
    /// Every word must describe the system: its installer, `os` or `distro`; `container`, `old-gpu` or `compiling`.
    #[serde(default)]
    pub on: Vec<String>,
    #[serde(default)]
    pub versions: Range,
    #[serde(default)]
    pub commands: Vec<Template>,
    pub how: Option<Template>,
    pub risk: Option<String>,
    #[serde(default)]
    pub needs_root: bool,
    pub source: String,
}

impl Recipe {
    /// The values that its templates can use.
    pub const VALUES: [&str; 4] = ["version", "major", "minor", "cuda_major"];
}
