//! A triage for a CI system's view of tests.

use super::outline::{self, MOST_NAMED, remainder, summary};
use super::wording::cause_id;
use crate::report::TextStyle;
use crate::report::junit::Suite;
use crate::report::page::Page;
use crate::triage::Triage;

const MOST_LOGS_NAMED: usize = 20;

impl Triage {
    /// The result as JUnit XML: a failure for each group, and an error for each input that could not be read.
    pub fn to_junit(&self) -> String {
        let (mut suite, summary) = (Suite::default(), summary(self));
        let mut page = Page::new(TextStyle::default());
        page.finding(&summary);
        page.blocks(&remainder(self, MOST_NAMED));
        let whole = page.finish();
        match (self.failed, self.passed) {
            (0, 0) => suite.skip("triage", &summary.heading.title, &whole),
            (0, _) => suite.pass("triage", &whole),
            _ => {}
        }
        for (index, group) in self.groups.iter().enumerate() {
            if !suite.has_room() {
                continue;
            }
            let (mut page, finding) = (Page::new(TextStyle::default()), outline::group(group, usize::MAX));
            page.finding(&finding);
            page.blocks(&[outline::logs(group, MOST_LOGS_NAMED)]);
            // GitLab shows no output of a suite, so the first case carries what concerns all logs.
            let text = if index == 0 { format!("{}\n{whole}", page.finish()) } else { page.finish() };
            let id = cause_id(group);
            suite.fail(&format!("{id} {}", group.fingerprint), id, &finding.heading.title, &text);
        }
        for it in &self.unreadable {
            if suite.has_room() {
                suite.error(&it.path, "unreadable", &it.error);
            }
        }
        suite.finish()
    }
}
