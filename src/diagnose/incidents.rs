//! Groups sightings into incidents, and puts the one that explains the others first.

use logdoc_rules::signature::Role;

use super::sighting::{Sighting, Weight};
use crate::digest::Digest;
use crate::extract::level::is_first_person;
use crate::extract::likeness::likeness;
use crate::extract::observation::Manner;

/// A warning or a symptom this specific can stand for a failure.
const TELLING: f64 = 2.3;

/// The incidents, the primary one first; in each, the sighting that leads it first.
pub fn group<'a>(digest: &Digest, sightings: &[Sighting<'a>]) -> Vec<Vec<Sighting<'a>>> {
    let mut failures: Vec<_> = sightings.iter().filter_map(|it| Some((it.weight()?, it))).collect();
    let complaint = || sightings.iter().find(|it| is_the_complaint(digest, it));
    if let Some(warning) =
        failures.iter().all(|(weight, _)| *weight == Weight::Doubted).then(complaint).flatten()
    {
        return vec![vec![warning.clone()]];
    }
    // A title or a reply quotes an error; its traceback is the better witness.
    let has_commands = failures.iter().any(|(_, it)| !it.seen.run.command.is_empty());
    let is_retold = |it: &Sighting| has_commands && it.seen.run.command.is_empty() && !it.has_stack();
    // Among lines that only say that something failed, the first is nearest to the reason.
    let rank = |weight, it: &Sighting| match weight {
        Weight::Reported if it.root().is_none_or(|root| root.kind.is_empty()) => (Weight::Symptom, true),
        Weight::Symptom => (weight, it.strength() < TELLING),
        _ => (weight, false),
    };
    failures.sort_by_key(|(weight, it)| {
        (rank(*weight, it), is_retold(it), *weight <= Weight::Raised && !it.has_stack(), it.place())
    });
    let mut incidents: Vec<Vec<(Weight, &Sighting)>> = Vec::new();
    for own in failures {
        // A summary line belongs with any test's failure, and must not make two of them one.
        let is_bridge = |other: &Sighting, lead: &Sighting| {
            own.1.seen.run.test.is_some() && other.seen.run.test.is_none() && lead.seen.run.test.is_some()
        };
        let takes = |members: &&mut Vec<(Weight, &Sighting)>| {
            members.iter().any(|other| !is_bridge(other.1, members[0].1) && is_same_incident(own, *other))
        };
        match incidents.iter_mut().find(takes) {
            Some(members) => members.push(own),
            None => incidents.push(vec![own]),
        }
    }
    // A doubt stands alone only where nothing else does.
    if incidents.iter().any(|members| members[0].0 != Weight::Doubted) {
        incidents.retain(|members| members[0].0 != Weight::Doubted);
    }
    for members in &mut incidents {
        // A fall-back that a later exception follows from is the cause, and as grave as an error.
        let fallback = members.iter().position(|(weight, _)| *weight == Weight::Fallback);
        if let Some(at) = fallback.filter(|_| members[0].0 == Weight::Raised) {
            members[..=at].rotate_right(1);
            members[0].0 = Weight::Explained;
        }
    }
    incidents.sort_by_key(|members| {
        let alike = members.iter().filter(|(weight, _)| *weight == members[0].0);
        (members[0].0, alike.clone().all(|(_, it)| is_narrated(it)), alike.map(|(_, it)| it.place()).min())
    });
    incidents.into_iter().map(|members| members.into_iter().map(|(_, it)| it.clone()).collect()).collect()
}

/// Whether it is quoted in a person's own sentence, which often tells of an earlier attempt.
fn is_narrated(sighting: &Sighting) -> bool {
    !sighting.has_stack() && is_first_person(&sighting.quote().text)
}

/// A paste in which nothing else failed, and the job is not seen to go on, was made for its one telling warning.
fn is_the_complaint(digest: &Digest, sighting: &Sighting) -> bool {
    let mut warnings = sighting.with_role(|role| role == Role::Warning);
    digest.is_paste()
        && digest.progress.last().is_none_or(|it| it.quote.place < sighting.place())
        && warnings.any(|(row, found)| {
            found.manner == Manner::Outright && row.strongest().is_some_and(|(_, weight)| weight > TELLING)
        })
}

/// Whether the cause that one points to most could produce the other.
fn share_cause(one: &Sighting, other: &Sighting) -> bool {
    let points_into = |one: &Sighting, other: &Sighting| {
        let mut best = one.failures().filter_map(|(row, _)| row.strongest());
        best.any(|(id, _)| other.failures().any(|(row, _)| row.suggests.contains_key(id)))
    };
    points_into(one, other) || points_into(other, one)
}

/// `own` tells no more than `other`, or only retells it.
fn is_same_incident((weight, own): (Weight, &Sighting), (other_weight, other): (Weight, &Sighting)) -> bool {
    let (run, other_run) = (&own.seen.run, &other.seen.run);
    if run.is_other_test(other_run) {
        return own.seen.item.key() == other.seen.item.key();
    }
    let is_also_others = |id: &str| other.failures().any(|(row, _)| row.id == id);
    let repeats = likeness(&own.quote().text) == likeness(&other.quote().text)
        || own.failures().any(|(row, _)| !row.suggests.is_empty() && is_also_others(&row.id));
    // What stands at no command, or at an empty prompt, is a person's retelling.
    let is_retold = run.command.is_empty() || other_run.command.is_empty();
    if run.site != other_run.site {
        return is_retold && (repeats || !own.has_stack() && share_cause(own, other));
    }
    let is_later = own.place() > other.place();
    let follows = match (weight, other_weight) {
        (Weight::Reported | Weight::Symptom | Weight::Cut | Weight::Doubted, _) => true,
        (Weight::Raised, Weight::Explained) => is_later && own.speaks_of_gpu(),
        (Weight::Fallback, Weight::Raised) => !is_later && other.speaks_of_gpu(),
        (Weight::Noted, Weight::Raised) => !is_later && !own.has_stack(),
        _ => false,
    };
    repeats
        || share_cause(own, other)
        || follows && (run.id == other_run.id || is_retold && weight >= Weight::Reported)
}
