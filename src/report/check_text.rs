//! The text reports of `logdoc check` and `logdoc explain`.

use super::TextStyle;
use super::outline::{environment, fixes};
use super::page::{BAD, BOLD, DIM, DOUBT, GOOD, PLAIN, Page};
use crate::check::{Check, Compatibility};
use crate::explain::Explanation;

impl Check {
    /// The result for a person to read.
    pub fn to_text(&self, style: TextStyle) -> String {
        let mut page = Page::new(style);
        match self.verdict {
            Compatibility::Compatible => page.heading(GOOD, "✓", "Compatible", ""),
            Compatibility::Incompatible => page.heading(BAD, "✗", "Incompatible", ""),
            Compatibility::Unknown => page.heading(DOUBT, "?", "Unknown", ""),
        }
        page.gap();
        for conflict in &self.conflicts {
            page.labelled("Conflict", PLAIN, &format!("{} ({})", conflict.why, conflict.cause));
            page.labelled("", DIM, &format!("Source: {}", conflict.source));
        }
        for unknown in &self.unknown {
            page.labelled("Unknown", PLAIN, &unknown.why);
            if !unknown.nearest.is_empty() {
                page.labelled("", PLAIN, &format!("Nearest: {}", unknown.nearest.join(", ")));
            }
        }
        page.gap();
        page.blocks(&fixes(&self.fixes));
        page.gap();
        page.list("Holds", self.holds.iter().filter(|_| self.conflicts.is_empty()).cloned());
        page.blocks(&[environment("Checked", &self.environment, |_| true)]);
        page.list("Note", self.notes.iter().cloned());
        page.finish()
    }
}

impl Explanation {
    /// The explanation for a person to read.
    pub fn to_text(&self, style: TextStyle) -> String {
        let mut page = Page::new(style);
        page.heading(BOLD, "•", &self.title, "");
        page.paragraph(&self.text);
        page.gap();
        for detail in &self.details {
            page.list(&detail.label, detail.lines.iter().cloned());
        }
        page.finish()
    }
}
