//! Verifies the signatures whose anchors a line holds, and reads their captures.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use logdoc_rules::fact::Key;
use logdoc_rules::signature::{Role, Signature, value_name};
use regex_automata::meta::Regex;

use super::Target;
use super::formats::glog;
use super::level::{is_first_person, is_noted};
use super::lines::Line;
use super::observation::{Event, Manner, Match, Observation, Standing};
use super::reader::{Claim, Reader};
use crate::knowledge::Knowledge;

/// Records the event that `candidates` make of a line, if any matches.
pub fn read(reader: &mut Reader, line: &Line, candidates: &[usize]) {
    if is_source_code(line) {
        return;
    }
    let matches = verify(reader, line, candidates);
    record(reader, line, matches);
}

/// Records the event that a line would be if it said `meaning`, which is how the signatures know it.
pub fn read_as(reader: &mut Reader, line: &Line, meaning: &str) {
    let spelt = Line { text: meaning.into(), ..line.clone() };
    let mut matches = verify(reader, &spelt, &candidates(reader, &spelt));
    for found in &mut matches {
        found.quote = reader.quote(line, &line.text);
    }
    record(reader, line, matches);
}

fn record(reader: &mut Reader, line: &Line, matches: Vec<Match>) {
    if matches.iter().any(|it| reader.knowledge.signature(it.signature).role != Role::Context) {
        reader.matched.insert(line.span.start);
    }
    if !matches.is_empty() {
        let event = Event::Line { matches, module: glog::producer(&line.text) };
        reader.observations.push(Observation::Event(event));
    }
}

/// The signatures whose anchors are in `line`, for a line that the window's own scan may not cover.
pub fn candidates(reader: &Reader, line: &Line) -> Vec<usize> {
    let mut candidates = Vec::new();
    reader.extractor.scanner.scan(line.text.as_bytes(), 0..line.text.len(), |_, target| {
        if let Target::Signature(index) = target {
            candidates.push(index);
        }
    });
    candidates.sort_unstable();
    candidates.dedup();
    candidates
}

/// The signatures that match `line`, of those that could tell it from the same line with other digits.
pub fn matching_by_digits(reader: &Reader, line: &Line) -> Vec<usize> {
    let (knowledge, mut candidates) = (reader.knowledge, candidates(reader, line));
    candidates.retain(|index| knowledge.signature(*index).tells_digits);
    possible(knowledge, line, &candidates)
        .filter(|index| knowledge.regex(*index).is_match(&line.text))
        .collect()
}

/// The candidates that find all their literals in `line`. Many share an anchor, and building a regex is slow.
fn possible<'a>(
    knowledge: &'a Knowledge,
    line: &Line,
    candidates: &'a [usize],
) -> impl Iterator<Item = usize> + use<'a> {
    let lower = if candidates.is_empty() { String::new() } else { line.text.to_ascii_lowercase() };
    candidates.iter().copied().filter(move |index| knowledge.signature(*index).need.is_met(&lower))
}

/// Records the facts that `candidates` capture from `line`, and returns the matches that are more than facts.
pub fn verify(reader: &mut Reader, line: &Line, candidates: &[usize]) -> Vec<Match> {
    let knowledge = reader.knowledge;
    let mut found: Vec<(Range<usize>, Match)> = Vec::new();
    for index in possible(knowledge, line, candidates) {
        let (signature, regex) = (knowledge.signature(index), knowledge.regex(index));
        let Some(Groups { span, named }) = groups(regex, &line.text) else { continue };
        let mut captures = Vec::new();
        for (name, text) in named {
            let value = match (Key::named(name), &signature.package) {
                (Some(Key::PackageVersion), Some(package)) => {
                    reader.state_package(line, package, &text, Standing::Stated);
                    None
                }
                (Some(key), _) => {
                    reader.try_state(line, key, &text, Standing::Stated).map(|fact| fact.value.clone())
                }
                (None, _) => signature.captures.get(name).and_then(|kind| kind.read(&text)),
            };
            captures.extend(value.map(|value| (name.to_string(), value)));
        }
        for (key, text) in &signature.states {
            reader.state(line, *key, text, Standing::Derived);
        }
        // A program's message names versions that it wants; a person's title for an error names those in use.
        let is_plain_error = signature.role <= Role::Fallback && regex.captures_len() == 1;
        if !is_plain_error && signature.role != Role::Context && !is_first_person(&line.text) {
            reader.claim(line, Claim::Read);
        }
        if signature.role != Role::Fact {
            let quote = reader.quote_around(line, &line.text, span.start);
            let manner = if is_noted(&line.text, span.clone()) { Manner::Noted } else { Manner::Outright };
            found.push((span, Match { signature: index, captures, manner, quote }));
        }
    }
    let shown = found.iter().filter(|own| !found.iter().any(|rival| hides(knowledge, rival, own)));
    let mut shown: Vec<_> = shown.map(|(_, it)| it.clone()).collect();
    shown.sort_by_key(|it| knowledge.signature(it.signature).role);
    shown
}

/// A match, and the text of each of its named groups by the name of its value.
pub struct Groups<'a> {
    span: Range<usize>,
    pub named: Vec<(&'a str, Cow<'a, str>)>,
}

pub fn groups<'a>(regex: &'a Regex, text: &'a str) -> Option<Groups<'a>> {
    let mut captures = regex.create_captures();
    regex.captures(text, &mut captures);
    let spans = regex
        .group_info()
        .all_names()
        .filter_map(|(_, index, name)| Some((name?, captures.get_group(index)?)));
    let named =
        spans.map(|(name, span)| (value_name(name), String::from_utf8_lossy(&text.as_bytes()[span.range()])));
    Some(Groups { span: captures.get_match()?.range(), named: named.collect() })
}

/// Of overlapping matches the longest counts; of equals, one with conditions, then the graver, then the first.
/// A row with conditions may not count in the end, so it hides no other, and nor does a bare wrapper hide a symptom.
fn hides(knowledge: &Knowledge, rival: &(Range<usize>, Match), own: &(Range<usize>, Match)) -> bool {
    let is_conditional = |row: &Signature| !(row.when.is_empty() && row.unless.is_empty());
    let standing = |(span, found): &(Range<usize>, Match)| {
        let row = knowledge.signature(found.signature);
        (span.len(), is_conditional(row), Reverse((row.role, found.signature)))
    };
    let (row, other) = (knowledge.signature(rival.1.signature), knowledge.signature(own.1.signature));
    let overlaps = rival.0.start < own.0.end && own.0.start < rival.0.end;
    let says_less = row.role == Role::Symptom && row.suggests.is_empty() && other.role == Role::Symptom;
    overlaps
        && !says_less
        && row.role.max(other.role) != Role::Context
        && !is_conditional(row)
        && standing(rival) > standing(own)
}

/// Programs echo their source, and people paste it; an error's text in it is no event.
pub fn is_source_code(line: &Line) -> bool {
    const STATEMENTS: [&str; 12] = [
        "raise ",
        "assert ",
        "except ",
        "print(",
        "printf(",
        "fprintf(",
        "return ",
        "throw ",
        "echo ",
        "grep ",
        "warnings.warn(",
        "TORCH_CHECK(",
    ];
    let text = line.text.as_str();
    let logs = ["logger.", "logging.", "log."]
        .iter()
        .filter_map(|start| text.strip_prefix(start))
        .any(|call| call.trim_start_matches(|c: char| c.is_ascii_lowercase()).starts_with('('));
    let tests = (text.starts_with("if ") || text.starts_with("elif ")) && text.ends_with(':');
    let comments = line.indent > 0 && (text.starts_with("# ") || text.starts_with("// "));
    logs || tests || comments || STATEMENTS.iter().any(|start| text.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::super::testing::{check, observe};
    use super::*;

    fn events(text: &str) -> Vec<&'static str> {
        let knowledge = Knowledge::built_in();
        let events = observe(text)
            .into_iter()
            .filter_map(|it| if let Observation::Event(event) = it { Some(event) } else { None });
        events
            .flat_map(|event| {
                event.matches().map(|it| knowledge.signature(it.signature).id.as_str()).collect::<Vec<_>>()
            })
            .collect()
    }

    #[test]
    fn a_capture_states_its_fact() {
        check("The NVIDIA driver on your system is too old (found version 11040).", "driver_cuda=11.4");
    }

    #[test]
    fn of_overlapping_matches_the_longest_counts() {
        assert_eq!(
            events("CUDA initialization: Found no NVIDIA driver on your system."),
            ["torch.no-driver-fallback"]
        );
    }

    #[test]
    fn an_errors_text_in_source_code_is_no_event() {
        for line in [
            "raise RuntimeError('No CUDA GPUs are available')",
            "if 'invalid device ordinal' in str(error):",
            "    # No CUDA GPUs are available on the login node",
            "logger.warning('No CUDA GPUs are available')",
            "$ grep -c 'invalid device ordinal' train.log",
        ] {
            assert_eq!(events(line), [""; 0], "{line}");
        }
    }
}
