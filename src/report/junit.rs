//! The JUnit report, in the form of `junit-10.xsd` from Jenkins's xUnit plug-in.

use std::collections::HashMap;

use super::outline::{Finding, Outline};
use super::page::Page;
use super::{Incident, Report, TextStyle, Verdict, inert};

/// Past this size, a test that is not the first of its incident is only counted.
const MOST_BYTES: usize = 500_000;

impl Report {
    /// The report as JUnit XML: a failing case for each incident, or for each test that it failed.
    pub fn to_junit(&self) -> String {
        let (mut suite, outline) = (Suite::default(), Outline::of(self));
        // GitLab shows no output of a suite, so the first case carries what concerns the whole text.
        let mut page = Page::new(TextStyle::default());
        page.finding(&outline.answer);
        page.blocks(&outline.circumstances);
        page.blocks(&outline.warnings);
        page.gap();
        page.blocks(&outline.harmless);
        let (text, title) = (page.finish(), &outline.answer.heading.title);
        match self.incidents.first() {
            Some(primary) => suite.incident(primary, title, &text),
            None if self.verdict == Verdict::Unknown => suite.skip("diagnosis", title, &text),
            None => suite.pass("diagnosis", &text),
        }
        for other in self.incidents.iter().skip(1) {
            let (mut page, finding) = (Page::new(TextStyle::default()), Finding::full(other));
            page.finding(&finding);
            suite.incident(other, &finding.heading.title, &page.finish());
        }
        for test in &self.flaky {
            if suite.has_room() {
                suite.pass(test, "Flaky: it failed, then passed when run again.");
            }
        }
        suite.finish()
    }
}

#[derive(Default)]
pub struct Suite {
    cases: String,
    /// How often each name has been used.
    names: HashMap<String, usize>,
    failures: usize,
    errors: usize,
    skipped: usize,
    left_out: usize,
}

impl Suite {
    /// Counts a test as left out where there is none.
    pub fn has_room(&mut self) -> bool {
        self.left_out += usize::from(self.cases.len() >= MOST_BYTES);
        self.cases.len() < MOST_BYTES
    }

    fn incident(&mut self, incident: &Incident, title: &str, text: &str) {
        let id = incident.causes.first().map_or("unexplained", |it| &it.id);
        // A title holds figures that differ from run to run, and a CI system follows a case by its name.
        let first =
            incident.tests.first().cloned().unwrap_or_else(|| format!("{id} {}", incident.fingerprint));
        self.fail(&first, id, title, text);
        let same = inert(&format!("{title}. The diagnosis is under {first}"));
        for test in incident.tests.iter().skip(1) {
            if self.has_room() {
                self.fail(test, id, title, &same);
            }
        }
    }

    /// `text` is inert, here and in `pass` and `skip`.
    pub fn fail(&mut self, name: &str, id: &str, title: &str, text: &str) {
        let (id, title, text) = (attribute(id), attribute(title), html_escape::encode_text(text));
        self.failures += 1;
        self.case(name, &format!("<failure type=\"{id}\" message=\"{title}\">{text}</failure>"));
    }

    pub fn pass(&mut self, name: &str, text: &str) {
        self.case(name, &output(text));
    }

    pub fn skip(&mut self, name: &str, why: &str, text: &str) {
        self.skipped += 1;
        self.case(name, &format!("<skipped message=\"{}\"/>{}", attribute(why), output(text)));
    }

    pub fn error(&mut self, name: &str, kind: &str, why: &str) {
        self.errors += 1;
        self.case(name, &format!("<error type=\"{}\" message=\"{}\"/>", attribute(kind), attribute(why)));
    }

    fn case(&mut self, name: &str, content: &str) {
        // GitLab keeps only one of the cases that share a name.
        let name = attribute(name);
        let uses = self.names.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        let suffix = if *uses > 1 { format!(" ({uses})") } else { String::new() };
        self.cases += &format!(
            "    <testcase classname=\"logdoc\" name=\"{name}{suffix}\" time=\"0\">\n      {content}\n    </testcase>\n"
        );
    }

    pub fn finish(self) -> String {
        let Self { mut cases, names, failures, errors, skipped, left_out } = self;
        if left_out > 0 {
            let note = format!("Left out for length: {left_out} more tests. --format json has them all.");
            cases += &format!("    {}\n", output(&note));
        }
        let tests: usize = names.values().sum();
        let totals =
            format!(r#"name="logdoc" tests="{tests}" failures="{failures}" errors="{errors}" time="0""#);
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites {totals}>
  <testsuite {totals} skipped="{skipped}">
{cases}  </testsuite>
</testsuites>
"#
        )
    }
}

fn attribute(text: &str) -> String {
    html_escape::encode_double_quoted_attribute(&inert(text)).into_owned()
}

/// `text` is inert.
fn output(text: &str) -> String {
    format!("<system-out>{}</system-out>", html_escape::encode_text(text))
}
