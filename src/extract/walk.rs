//! Goes through a window's hits line by line, and calls the formats and signatures that each line is for.

use logdoc_rules::signature::Role;

use super::formats::{FORMATS, RANKS};
use super::harmless::Harmless;
use super::lines::Line;
use super::observation::Observation;
use super::reader::{Claim, Reader};
use super::repeats::{Fate, Repeats};
use super::routine::{self, Routine};
use super::{Target, clues, signatures, thinning};

/// `hits` are in order.
pub fn read_hits(reader: &mut Reader, hits: Vec<(usize, Target)>) {
    let (lines, mut hits) = (reader.lines, hits.into_iter().peekable());
    let (mut harmless, mut repeats) = (Harmless::new(reader.window.is_first), Repeats::default());
    let (mut passed_over, mut targets) = (Vec::new(), Vec::new());
    let mut routine = Routine::default();
    let mut most = thinning::BATCH;
    while let Some((at, first)) = hits.next() {
        if reader.observations.len() > most && !reader.edges.is_paste {
            thinning::thin(&mut reader.observations);
            most = reader.observations.len() + thinning::BATCH;
        }
        if repeats.is_settled(at) && first != Target::Format(RANKS) {
            continue;
        }
        if harmless.is_spent(first) {
            passed_over.push((at, first));
            continue;
        }
        let (span, before) = (lines.span_around(at), reader.observations.len());
        targets.clear();
        targets.extend(
            passed_over.drain(..).filter(|(at, _)| *at >= span.start).map(|(_, it)| it).chain([first]),
        );
        let covered = lines.covered(&span);
        while let Some((_, target)) = hits.next_if(|(at, _)| *at <= covered) {
            targets.push(target);
        }
        let is_plain =
            targets == [Target::Close] && !reader.edges.is_paste && !reader.claims.contains_key(&span.start);
        let shape = is_plain.then(|| routine::shape(&lines.0[span.clone()]));
        if shape.is_some_and(|it| routine.is_spent(it)) {
            continue;
        }
        let fate = if repeats.is_settled(at) {
            Fate::Settled
        } else if may_repeat(reader, span.start, &targets) {
            repeats.settle(reader, &span)
        } else {
            Fate::Known
        };
        if let Fate::Settled = fate {
            // What a line says of its rank lies in its digits.
            if targets.contains(&Target::Format(RANKS)) {
                (FORMATS[RANKS].read)(reader, &lines.spanning(span));
            }
            continue;
        }
        targets.sort_unstable();
        targets.dedup();
        let line = lines.spanning(span);
        read_line(reader, &line, &targets);
        harmless.count(reader, before);
        shape.into_iter().for_each(|it| routine.count(it, &reader.observations[before..]));
        if reader.observations[before..].iter().any(|it| divides(reader, it)) {
            read_last_copies(reader, &mut repeats);
        } else if matches!(fate, Fate::New) && !harmless.is_spent(first) {
            repeats.remember(reader, &line, &targets, before);
        }
    }
    read_last_copies(reader, &mut repeats);
}

/// Whether a line's reading depends on nothing but its passage.
fn may_repeat(reader: &Reader, start: usize, targets: &[Target]) -> bool {
    let allows = |target: &Target| match target {
        Target::Format(index) => FORMATS[*index].repeats,
        Target::Signature(_) => true,
        Target::Close => false,
    };
    targets.iter().all(allows) && !reader.claims.contains_key(&start) && !reader.matched.contains(&start)
}

/// Whether an error after this means something else than the same error before it.
fn divides(reader: &Reader, observation: &Observation) -> bool {
    match observation {
        Observation::Command(_) | Observation::Test(..) => true,
        Observation::Event(event) => {
            event.matches().any(|it| reader.knowledge.signature(it.signature).role == Role::Success)
        }
        _ => false,
    }
}

fn read_last_copies(reader: &mut Reader, repeats: &mut Repeats) {
    for (span, targets) in repeats.forget(reader.window.is_last) {
        read_line(reader, &reader.lines.spanning(span), &targets);
    }
}

fn read_line(reader: &mut Reader, line: &Line, targets: &[Target]) {
    let close = targets.contains(&Target::Close);
    let tried = if close { clues::formats_for(&line.text) } else { 0 };
    let try_formats = |reader: &mut Reader, loose: bool| {
        for (index, format) in FORMATS.iter().enumerate().filter(|(_, format)| format.loose == loose) {
            let called = tried >> index & 1 == 1 || targets.contains(&Target::Format(index));
            if called && reader.claim_on(line) < Some(format.stops_at) {
                (format.read)(reader, line);
            }
        }
    };
    try_formats(reader, false);
    let signature = |target: &Target| if let Target::Signature(index) = target { Some(*index) } else { None };
    let mut candidates: Vec<_> = targets.iter().filter_map(signature).collect();
    // Where people paste, unwrapping may have restored an anchor that the scan could not see.
    if close {
        candidates.extend(signatures::candidates(reader, line));
        candidates.sort_unstable();
        candidates.dedup();
    }
    if !candidates.is_empty()
        && reader.claim_on(line) != Some(Claim::Source)
        && !reader.matched.contains(&line.span.start)
    {
        signatures::read(reader, line, &candidates);
    }
    try_formats(reader, true);
}
