//! One incident: the answer first, then why, then what to do.

use super::{Block, Finding, Heading, Item, Quote, Tone, advice, listed, place};
use crate::report::{Cause, Incident, Location};

/// Below these, a heading says how unsure it is.
const SURE: f64 = 0.8;
const LIKELY: f64 = 0.5;
/// A rival this likely is worth a mention.
const WORTH_A_MENTION: f64 = 0.08;
const MOST_RULED_OUT: usize = 3;
pub const MOST_TESTS_NAMED: usize = 3;
const MOST_VICTIMS_NAMED: usize = 8;
const MOST_EVIDENCE_IN_BRIEF: usize = 3;

pub fn full(incident: &Incident) -> Finding {
    let Some(cause) = incident.causes.first() else { return unexplained(incident) };
    let reasons = cause.summary.strip_prefix(&cause.title).unwrap_or("").trim_start_matches(['.', ' ']);
    let mut body =
        vec![Block::Paragraph(reasons.into()), Block::Gap, Block::evidence(&cause.evidence), Block::Gap];
    body.extend(particulars(incident));
    body.push(advice::questions(&incident.questions));
    body.extend(advice::fixes(&cause.fixes));
    body.push(Block::Gap);
    let rivals = incident.causes.iter().skip(1).filter(|it| it.confidence >= WORTH_A_MENTION);
    let alternatives = vec![Block::list("Or else", rivals.map(|it| rival(it, cause))), ruled_out(incident)];
    Finding { heading: heading(cause), body, alternatives }
}

pub fn brief(incident: &Incident) -> Finding {
    let Some(cause) = incident.causes.first() else { return unexplained(incident) };
    let mut body = vec![Block::evidence(cause.evidence.iter().take(MOST_EVIDENCE_IN_BRIEF))];
    body.extend(tests(incident));
    body.extend(cause.fixes.first().map(|it| advice::fix("Fix", it)));
    Finding { heading: heading(cause), body, alternatives: Vec::new() }
}

fn unexplained(incident: &Incident) -> Finding {
    let (file, text) = (incident.file.clone(), incident.message.clone());
    let quote = Quote { file, line: incident.line, text, note: String::new() };
    let mut body = vec![Block::Gap, Block::Evidence(vec![quote]), Block::Gap];
    body.extend(particulars(incident));
    let title = "An error that logdoc cannot explain".into();
    Finding {
        heading: Heading { tone: Tone::Bad, mark: "✗", title, cause: None },
        body,
        alternatives: Vec::new(),
    }
}

fn percent(confidence: f64) -> String {
    format!("{:.0}%", confidence * 100.0)
}

fn heading(cause: &Cause) -> Heading {
    hedged(&cause.id, &cause.title, cause.confidence)
}

/// A cause's heading, which says how unsure it is.
pub fn hedged(id: &str, title: &str, confidence: f64) -> Heading {
    let (tone, mark, hedge) = match confidence {
        SURE.. => (Tone::Bad, "✗", ""),
        LIKELY.. => (Tone::Doubt, "?", "Probably: "),
        _ => (Tone::Doubt, "?", "Unclear. Best guess: "),
    };
    let title = format!("{hedge}{title}");
    Heading { tone, mark, title, cause: Some((id.into(), percent(confidence))) }
}

/// Where, on which rank and in which tests.
fn particulars(incident: &Incident) -> Vec<Block> {
    let culprit = incident.culprit.as_ref().map(|it| {
        let victims = match &incident.victims[..] {
            [] => String::new(),
            [one] => format!(" Rank {one} only waited for it."),
            ranks => format!(" Ranks {} only waited for it.", listed(ranks, MOST_VICTIMS_NAMED)),
        };
        format!("Rank {}: {}.{victims}", it.describe(), it.why)
    });
    let mut rows = Vec::from_iter(incident.location.as_ref().map(location));
    rows.push(Block::list("Culprit", culprit));
    rows.extend(tests(incident));
    rows.push(Block::Gap);
    rows
}

fn location(it: &Location) -> Block {
    let line = it.line.map_or(String::new(), |line| format!(":{line}"));
    let function =
        it.function.as_ref().filter(|it| *it != "<module>").map_or(String::new(), |it| format!(", in {it}"));
    let items = [
        Some(Item::Text(format!("{}{line}{function}", it.file))),
        it.statement.clone().map(Item::Source),
        it.caveat.clone().map(Item::Caution),
    ];
    Block::Row("Your line", items.into_iter().flatten().collect())
}

fn tests(incident: &Incident) -> [Block; 2] {
    let names = match &incident.tests[..] {
        all @ ([] | [_]) => Block::list("Test", all.to_vec()),
        all => Block::list(
            "Tests",
            [format!("{} fail for this reason: {}", all.len(), listed(all, MOST_TESTS_NAMED))],
        ),
    };
    [names, Block::Row("Reproduce", incident.reproduce.iter().filter_map(Item::command).collect())]
}

/// A rival cause, with what speaks for and against it beyond the error itself.
fn rival(cause: &Cause, best: &Cause) -> String {
    let side = |label: &str, supports: bool| {
        let own = cause
            .evidence
            .iter()
            .skip(1)
            .filter(|it| it.supports == supports && !it.note.is_empty() && !best.evidence.contains(it));
        let notes: Vec<_> = own
            .take(2)
            .map(|it| format!("{} (line {})", it.note, place(it.file.as_ref(), it.line)))
            .collect();
        if notes.is_empty() { String::new() } else { format!(" {label}: {}.", notes.join("; ")) }
    };
    let sides = side("For", true) + &side("Against", false);
    format!("{} ({}, {}).{sides}", cause.title, cause.id, percent(cause.confidence))
}

/// Causes that one fact excludes share its line.
fn ruled_out(incident: &Incident) -> Block {
    let mut reasons: Vec<(Vec<&str>, &str)> = Vec::new();
    for it in &incident.ruled_out {
        match reasons.iter_mut().find(|(_, why)| *why == it.why) {
            Some((ids, _)) => ids.push(&it.id),
            None => reasons.push((vec![&it.id], &it.why)),
        }
    }
    let lines =
        reasons.into_iter().take(MOST_RULED_OUT).map(|(ids, why)| format!("{}: {why}", ids.join(", ")));
    Block::list("Ruled out", lines)
}
