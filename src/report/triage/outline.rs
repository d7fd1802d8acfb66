//! What a triage's report says and in which order, before any format lays it out.

use super::View;
use super::wording::{self, counted, one_line, shortened};
use crate::report::outline::{Block, Finding, Heading, Item, Quote, Tone, fix, listed};
use crate::triage::{Example, FailedTest, Group, Trend, Triage};

const MOST_IN_FULL: usize = 6;
const MOST_IN_ONE_LINE: usize = 15;
/// So many of the largest groups are in full, however many others are new.
const ALWAYS_IN_FULL: usize = 3;
const MOST_TESTS: usize = 25;
pub const MOST_NAMED: usize = 3;

/// What lies between the summary and the remainder, in a short report.
pub struct Listing {
    pub findings: Vec<Finding>,
    /// What had no room among them.
    pub more: Vec<Block>,
}

impl Listing {
    pub fn of(triage: &Triage, view: View) -> Self {
        match view {
            View::Problems => Self::problems(&triage.groups),
            View::Tests => Self::tests(triage),
        }
    }

    fn problems(groups: &[Group]) -> Self {
        let mut order = Vec::from_iter(groups.iter().enumerate());
        order.sort_by_key(|(index, it)| match it.trend {
            _ if *index < ALWAYS_IN_FULL => 0,
            Some(Trend::New) => 1,
            Some(Trend::Grown) => 2,
            _ => 3,
        });
        let (full, rest) = order.split_at_mut(MOST_IN_FULL.min(groups.len()));
        let (brief, rest) = rest.split_at_mut(MOST_IN_ONE_LINE.min(rest.len()));
        full.sort_by_key(|(index, _)| *index);
        brief.sort_by_key(|(index, _)| *index);
        let rest = rest.iter().map(|(_, it)| *it);
        let left_out = (rest.len() > 0).then(|| {
            let problems = counted(rest.len(), "more problem") + &wording::changes(rest.clone());
            format!("{problems} in {}. {WHERE_ALL_ARE}", counted(rest.map(|it| it.count).sum(), "job"))
        });
        let finding = |(_, it): &(_, &Group)| {
            let mut finding = group(it, MOST_NAMED);
            finding.body.push(logs(it, MOST_NAMED));
            finding
        };
        Self {
            findings: full.iter().map(finding).collect(),
            more: vec![
                Block::list("More", brief.iter().map(|(_, it)| one_line(it))),
                Block::list("Left out", left_out),
            ],
        }
    }

    fn tests(triage: &Triage) -> Self {
        let more = match triage.tests.len() {
            0 => Block::list("Tests", ["No log names a failed test.".into()]),
            _ => tests_left_out(triage, MOST_TESTS),
        };
        let findings = triage.tests.iter().take(MOST_TESTS).map(|it| test(it, &triage.groups)).collect();
        Self { findings, more: vec![more] }
    }
}

const WHERE_ALL_ARE: &str = "`--format json` lists all.";

/// The tally, and the suspects.
pub fn summary(triage: &Triage) -> Finding {
    let body = vec![Block::list("Suspect", triage.suspects.iter().map(wording::suspect))];
    Finding { heading: wording::tally(triage), body, alternatives: Vec::new() }
}

/// A group without its list of logs.
pub fn group(group: &Group, most_evidence: usize) -> Finding {
    let (example, mut heading) = (&group.example, wording::problem(group));
    heading.title = format!("{} · {}", wording::size(group), heading.title);
    let excerpt = if example.evidence.is_empty() {
        let text = example.message.clone();
        Block::Evidence(vec![Quote { file: None, line: example.line, text, note: String::new() }])
    } else {
        Block::evidence(example.evidence.iter().take(most_evidence))
    };
    let candidate = || {
        format!("None explains this error. It is a candidate for one (fingerprint {}).", group.fingerprint)
    };
    let seen = group.first_time.as_ref().zip(group.last_time.as_ref());
    let seen = seen
        .map(|(first, last)| if first == last { first.to_string() } else { format!("{first} to {last}") });
    let mut body = vec![
        Block::list("Action", [group.action.clone()]),
        Block::list("In common", group.common.iter().map(wording::common)),
        Block::list("Seen", seen),
        Block::list("Example", [place(example)]),
        excerpt,
        Block::list("Rule", group.cause.is_none().then(candidate)),
    ];
    body.extend(example.fix.as_ref().map(|it| fix("Fix", it)));
    Finding { heading, body, alternatives: Vec::new() }
}

/// A group's logs beside the example.
pub fn logs(group: &Group, most: usize) -> Block {
    let others: Vec<_> = group.paths.iter().filter(|it| ***it != *group.example.path).collect();
    Block::list("Also in", (!others.is_empty()).then(|| listed(&others, most)))
}

/// `logs/7.log:120, rank 3 on gpu-17`
fn place(Example { path, file, line, rank, host, .. }: &Example) -> String {
    let ran = match (rank, host) {
        (Some(rank), Some(host)) => format!(", rank {rank} on {host}"),
        (Some(rank), None) => format!(", rank {rank}"),
        (None, Some(host)) => format!(", on {host}"),
        (None, None) => String::new(),
    };
    format!("{}:{line}{ran}", file.as_ref().unwrap_or(path))
}

pub fn test(test: &FailedTest, groups: &[Group]) -> Finding {
    let title = format!("{} · {}", counted(test.count, "job"), test.name);
    let own = test.groups.iter().filter_map(|index| groups.get(*index));
    let body = vec![some("Problem", own.map(one_line), test.groups.len(), MOST_NAMED)];
    Finding {
        heading: Heading { tone: Tone::Bad, mark: "✗", title, cause: None },
        body,
        alternatives: Vec::new(),
    }
}

pub fn tests_left_out(triage: &Triage, shown: usize) -> Block {
    let rest = triage.tests.len().saturating_sub(shown);
    Block::list("Left out", (rest > 0).then(|| format!("{}. {WHERE_ALL_ARE}", counted(rest, "more test"))))
}

/// A row of the first `most` of `all` items, which counts the rest.
fn some(label: &'static str, items: impl Iterator<Item = String>, all: usize, most: usize) -> Block {
    let more = (all > most).then(|| format!("and {} more", all - most));
    Block::Row(label, items.take(most).chain(more).map(Item::Text).collect())
}

/// What is in no group, with at most `most` of each kind named.
pub fn remainder(triage: &Triage, most: usize) -> Vec<Block> {
    let Triage { gone, noise, unclear, unreadable, .. } = triage;
    let ended = gone.iter().map(|it| {
        let cause = it.cause.as_deref().unwrap_or("unexplained");
        format!("{} ({cause}, was in {})", shortened(&it.message), counted(it.was, "job"))
    });
    let harmless = noise.iter().map(|it| {
        let (passing, others) = (counted(it.passing, "passing job"), counted(it.others, "other"));
        format!("{} (in {passing} and {others})", shortened(&it.message))
    });
    let neither = (!unclear.is_empty()).then(|| {
        let logs = counted(unclear.len(), "log");
        format!("{logs} with no sign of failure or health: {}", listed(unclear, most))
    });
    let unread = unreadable.iter().map(|it| format!("{}: {}", it.path, it.error));
    vec![
        some("Gone", ended, gone.len(), most),
        some("Noise", harmless, noise.len(), most),
        Block::list("Unclear", neither),
        some("Unreadable", unread, unreadable.len(), most),
    ]
}
