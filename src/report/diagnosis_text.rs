//! The text report.

use super::outline::{Finding, Outline};
use super::page::{PLAIN, Page};
use super::{Report, TextStyle};

const MOST_INCIDENTS: usize = 5;

impl Report {
    /// The report for a person to read.
    pub fn to_text(&self, style: TextStyle) -> String {
        let (mut page, outline) = (Page::new(style), Outline::of(self));
        page.finding(&outline.answer);
        page.blocks(&outline.circumstances);
        page.blocks(&outline.warnings);
        for other in self.incidents.iter().take(MOST_INCIDENTS).skip(1) {
            page.gap();
            page.finding(&Finding::brief(other));
        }
        page.gap();
        if let Some(more @ 1..) = self.incidents.len().checked_sub(MOST_INCIDENTS) {
            page.labelled("More", PLAIN, &format!("--format json lists {more} more."));
        }
        page.blocks(&outline.harmless);
        page.finish()
    }
}
