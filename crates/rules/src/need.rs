//! The words that a line must hold for a regex to match. Testing them costs a thousandth of building the regex.

use serde::{Deserialize, Serialize};

/// A formula over lower-case literals.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Need {
    /// This literal.
    Text(String),
    /// Each of these.
    All(Vec<Need>),
    /// One of these.
    Any(Vec<Need>),
}

impl Default for Need {
    fn default() -> Self {
        Self::All(Vec::new())
    }
}

impl Need {
    /// Whether a line, in lower case, has what is needed.
    pub fn is_met(&self, line: &str) -> bool {
        match self {
            Self::Text(text) => line.contains(text.as_str()),
            Self::All(needs) => needs.iter().all(|it| it.is_met(line)),
            Self::Any(needs) => needs.iter().any(|it| it.is_met(line)),
        }
    }
}
