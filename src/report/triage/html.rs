//! A triage as one page. The groups are written here, and `page.js` adds the filters, charts and lists of logs.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::outline::{self, MOST_NAMED, remainder, summary};
use super::wording::cause_id;
use crate::report::html::{POLICY, STYLE, blocks, document, folded, remark, section, title};
use crate::report::{Verdict, inert, inert_json};
use crate::triage::{Entry, Group, Triage};

/// The tests, and the items of each list of what is in no group.
const MOST_LISTED: usize = 200;

impl Triage {
    /// The result as a self-contained page with charts and filters. It fetches nothing.
    pub fn to_html(&self) -> String {
        // A browser hashes a script after it has changed the line ends that a checkout on Windows has.
        let script = include_str!("page.js").replace("\r\n", "\n");
        let policy =
            format!("{POLICY}; script-src 'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(&script)));
        let summary = summary(self);
        let groups: String = self.groups.iter().map(group).collect();
        let main = [
            format!("<h1>{}</h1>\n{}", title(&summary.heading), blocks(&summary.body)),
            if groups.is_empty() { String::new() } else { include_str!("controls.html").into() },
            section(
                "Problems",
                &if groups.is_empty() { groups } else { format!("<div id=\"groups\">\n{groups}</div>\n") },
            ),
            section("Failed tests", &self.failed_tests()),
            section("In no group", &blocks(&remainder(self, MOST_LISTED))),
        ];
        let mut body = format!("<main>\n{}</main>", main.concat());
        if !self.groups.is_empty() {
            let data = self.page_data();
            body += &format!(
                "\n<script type=\"application/json\" id=\"data\">{data}</script>\n<script type=\"module\">{script}</script>"
            );
        }
        document(&summary.heading.title, &policy, &[STYLE, include_str!("page.css")].concat(), &body)
    }

    fn failed_tests(&self) -> String {
        let tests = self.tests.iter().take(MOST_LISTED).map(|it| folded(&outline::test(it, &self.groups)));
        tests.chain([blocks(&[outline::tests_left_out(self, MOST_LISTED)])]).collect()
    }

    /// The `Data` of `page.js`. With no `<`, it cannot end its element.
    fn page_data(&self) -> String {
        let group = |it: &Group| {
            let words = [
                cause_id(it),
                &it.fingerprint,
                &it.example.message,
                it.example.title.as_deref().unwrap_or(""),
            ];
            json!({"cause": inert(cause_id(it)), "action": inert(&it.action), "isNew": it.new, "words": inert(&words.join(" "))})
        };
        let job = |it: &Entry| {
            let (time, host) = (it.time.as_deref().map(inert), it.host.as_deref().map(inert));
            let path = it.group.map(|_| inert(&it.path));
            json!([it.group, time, host, path, it.line, it.rank])
        };
        let is_judged =
            |it: &&Entry| it.group.is_some() || matches!(it.verdict, Ok(Verdict::Healthy | Verdict::Warning));
        let data = json!({
            "groups": self.groups.iter().map(group).collect::<Value>(),
            "jobs": self.entries.iter().filter(is_judged).map(job).collect::<Value>(),
        });
        inert_json(&data.to_string()).replace('<', "\\u003c")
    }
}

fn group(group: &Group) -> String {
    let finding = outline::group(group, usize::MAX);
    let logs = outline::logs(group, MOST_NAMED);
    format!(
        "<details>\n<summary>{}</summary>\n{}{}<div class=\"logs\">{}</div></details>\n",
        title(&finding.heading),
        remark(&finding.heading),
        blocks(&finding.body),
        blocks(&[logs]),
    )
}
