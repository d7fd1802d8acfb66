//! A triage for a terminal.

use super::View;
use super::outline::{Listing, MOST_NAMED, remainder, summary};
use crate::report::TextStyle;
use crate::report::page::Page;
use crate::triage::Triage;

impl Triage {
    /// A short report for a person to read. It says what it leaves out.
    pub fn to_text(&self, style: TextStyle, view: View) -> String {
        let (mut page, listing) = (Page::new(style), Listing::of(self, view));
        page.finding(&summary(self));
        for finding in &listing.findings {
            page.gap();
            page.finding(finding);
        }
        for blocks in [listing.more, remainder(self, MOST_NAMED)] {
            page.gap();
            page.blocks(&blocks);
        }
        page.finish()
    }
}
