//! The sentences of a triage. Its strings are not yet escaped.

use crate::report::outline::{Heading, Tone, hedged};
use crate::report::page::clipped;
use crate::triage::{Group, Standout, Trend, Triage};

/// The columns that an error or a title gets where it is one item of a list.
const WIDEST_ITEM: usize = 90;

/// `1 job`, or `2 jobs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn shortened(text: &str) -> String {
    clipped(text, WIDEST_ITEM)
}

/// ` (2 new, 1 grown)`, without the counts that are 0.
fn aside(counts: &[(usize, &str)]) -> String {
    let parts: Vec<_> =
        counts.iter().filter(|it| it.0 > 0).map(|(count, word)| format!("{count} {word}")).collect();
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
}

/// How many of `groups` are new, and how many have grown, as an aside.
pub fn changes<'a>(groups: impl Iterator<Item = &'a Group> + Clone) -> String {
    let with = |trend| groups.clone().filter(|it| it.trend == Some(trend)).count();
    aside(&[(with(Trend::New), "new"), (with(Trend::Grown), "grown")])
}

/// The whole triage in one line.
pub fn tally(triage: &Triage) -> Heading {
    let (unclear, unreadable) = (triage.unclear.len(), triage.unreadable.len());
    let rest = aside(&[(triage.passed, "passed"), (unclear, "unclear"), (unreadable, "unreadable")]);
    let (tone, mark, title) = match (triage.logs, triage.failed) {
        (0, _) => (Tone::Doubt, "?", "No logs were found".into()),
        (logs, 0) => {
            let (tone, mark) = if triage.passed == logs { (Tone::Good, "✓") } else { (Tone::Doubt, "?") };
            (tone, mark, format!("No failure found in {}{rest}", counted(logs, "log")))
        }
        (logs, failed) => {
            let problems = counted(triage.groups.len(), "problem") + &changes(triage.groups.iter());
            (Tone::Bad, "✗", format!("{problems} in {failed} of {}{rest}", counted(logs, "job")))
        }
    };
    Heading { tone, mark, title, cause: None }
}

/// `ran on gpu-17`, or `had driver 550.54`.
fn having(Standout { kind, value, .. }: &Standout) -> String {
    match kind.as_str() {
        "host" | "gpu" => format!("ran on {value}"),
        "folder" => format!("are in {}/", if value.is_empty() { "." } else { value }),
        _ => format!("had {kind} {value}"),
    }
}

pub fn suspect(it: &Standout) -> String {
    let passing = match it.of_others {
        0 => "; no passing log is there to compare".into(),
        all => format!(", and {} of {}", it.others, counted(all, "passing one")),
    };
    format!("{} of {} failed jobs {}{passing}", it.count, it.of, having(it))
}

pub fn common(it: &Standout) -> String {
    format!(
        "{} of {} {}, and {} of {}",
        it.count,
        it.of,
        having(it),
        it.others,
        counted(it.of_others, "other job")
    )
}

/// `17 jobs`, `17 jobs, new` or `17 jobs, grown from 4`.
pub fn size(group: &Group) -> String {
    let trend = match (group.trend, group.was) {
        (Some(Trend::New), _) => ", new".into(),
        (Some(Trend::Grown), Some(was)) => format!(", grown from {was}"),
        _ => String::new(),
    };
    counted(group.count, "job") + &trend
}

pub fn cause_id(group: &Group) -> &str {
    group.cause.as_deref().unwrap_or("unexplained")
}

/// A group's cause, or its error where it has none.
pub fn problem(group: &Group) -> Heading {
    let example = &group.example;
    match (&group.cause, &example.title, example.confidence) {
        (Some(id), Some(title), Some(confidence)) => hedged(id, title, confidence),
        _ => Heading { tone: Tone::Doubt, mark: "?", title: shortened(&example.message), cause: None },
    }
}

/// A group as one item of a list. Its error tells it from its neighbours, which may share its title.
pub fn one_line(group: &Group) -> String {
    format!("{} · {} ({}, {})", size(group), shortened(&group.example.message), cause_id(group), group.action)
}
