//! A triage for a job's summary, or a comment on a forge.

use super::View;
use super::outline::{Listing, MOST_NAMED, remainder, summary};
use crate::report::markdown::{Post, heading, pieces};
use crate::report::outline::Finding;
use crate::triage::Triage;

impl Triage {
    /// What [`Self::to_text`] says, as Markdown of under 32,000 characters in which nothing from a log can act.
    pub fn to_markdown(&self, view: View) -> String {
        let (mut post, listing) = (Post::default(), Listing::of(self, view));
        let written = |level, it: &Finding| [vec![heading(level, &it.heading)], pieces(&it.body)].concat();
        let findings = listing.findings.iter().flat_map(|it| written("####", it));
        post.open("the summary", written("###", &summary(self)));
        post.open("the list", findings.collect());
        let rest = [pieces(&listing.more), pieces(&remainder(self, MOST_NAMED))].concat();
        // Without a heading, these rows would read as the last finding's.
        let title = (!rest.is_empty() && !listing.findings.is_empty()).then(|| "#### The rest".to_string());
        post.open("the closing notes", title.into_iter().chain(rest).collect());
        post.finish()
    }
}
