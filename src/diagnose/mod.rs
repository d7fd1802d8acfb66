//! Turns a digest into a report: incidents, their ranked causes, warnings and harmless lines.

mod account;
mod advice;
mod context;
mod culprit;
mod gaps;
mod grounds;
mod guess;
mod incidents;
mod location;
mod rank;
mod scope;
mod second_look;
mod setup;
mod sift;
mod sighting;
mod warnings;

use logdoc_rules::cause::Action;
use logdoc_rules::signature::Role;

use context::Context;
use grounds::Grounds;
use rank::{Ranked, Witness};
use sighting::{Sighting, Weight};

use crate::digest::{Digest, Seen};
use crate::extract::observation::{Event, Place};
use crate::fingerprint::fingerprint;
use crate::input::Loss;
use crate::knowledge::Knowledge;
use crate::report::{Cause, Environment, Evidence, Harmless, Incident, Report, RuledOut, SCHEMA, Verdict};

const MOST_INCIDENTS: usize = 20;
const MOST_EVIDENCE: usize = 7;
/// Below this confidence the action is to find out more.
const ACTIONABLE: f64 = 0.5;
/// A less likely cause than this is listed without the cost of solving for it.
const WORTH_FIXING: f64 = 0.1;

struct Diagnosis<'a> {
    knowledge: &'a Knowledge,
    digest: &'a Digest,
    /// The inputs' names, where there are several.
    files: &'a [String],
    events: Vec<&'a Seen<Event>>,
    sightings: Vec<Sighting<'a>>,
}

pub fn diagnose(
    knowledge: &Knowledge,
    digest: &Digest,
    files: &[String],
    losses: &[(String, Loss)],
) -> Report {
    let mut events = digest.events();
    let mut sightings = sift::sightings(knowledge, digest, &events);
    let near_misses = second_look::events(knowledge, digest, &sightings);
    if !near_misses.is_empty() {
        events.extend(&near_misses);
        events.sort_by_key(|seen| seen.item.place());
        sightings = sift::sightings(knowledge, digest, &events);
    }
    let diagnosis =
        Diagnosis { knowledge, digest, files: if files.len() > 1 { files } else { &[] }, events, sightings };
    let groups = incidents::group(digest, &diagnosis.sightings);
    let mut notes = gaps::notes(digest, files, losses, &groups);
    if groups.len() > MOST_INCIDENTS {
        notes.push(format!("Only the first {MOST_INCIDENTS} incidents are reported."));
    }
    let whole = diagnosis.context(groups.first().map_or(&[], Vec::as_slice));
    let primary = groups.first().map(|members| diagnosis.incident(&whole, members));
    let others = groups
        .iter()
        .take(MOST_INCIDENTS)
        .skip(1)
        .map(|members| diagnosis.incident(&diagnosis.context(members), members));
    let incidents: Vec<_> = primary.into_iter().chain(others).collect();
    let environment = setup::environment(&whole.scope, &whole.setup);
    let (warnings, harmless) = (diagnosis.warnings(&whole, &incidents), diagnosis.harmless(&whole));
    notes.extend(warnings::beyond_the_database(&whole));
    let doubt = digest.doubts().next_back().map(|it| &it.item);
    let verdict = match () {
        () if !incidents.is_empty() => Verdict::Failure,
        () if !warnings.is_empty() || !digest.tests.flaky.is_empty() => Verdict::Warning,
        () if gaps::hide_the_end(digest, losses) => Verdict::Unknown,
        () if doubt.is_none() && (environment != Environment::default() || !harmless.is_empty()) => {
            Verdict::Healthy
        }
        () => Verdict::Unknown,
    };
    if let Some(doubt) = doubt.filter(|_| incidents.is_empty()) {
        notes.push(format!(
            "No rule knows line {}, which may report a problem: {}",
            doubt.place.line, doubt.text
        ));
    } else if verdict == Verdict::Unknown && notes.is_empty() {
        notes.push("No error, GPU or version was recognised. Give the failing command's whole output, standard error included.".into());
    }
    let report = Report {
        schema: SCHEMA,
        verdict,
        incidents,
        warnings,
        harmless,
        flaky: digest.tests.flaky.clone(),
        run: whole.account.clone(),
        environment,
        notes,
        database_date: knowledge.database().date.clone(),
    };
    crate::redact::masked(report, digest)
}

/// A clause as a sentence. A package's name keeps its case.
fn sentence(clause: &str) -> String {
    let mut text = format!("{}.", clause.trim_end_matches('.'));
    let first = text.split(' ').next().unwrap_or("");
    if first.bytes().all(|byte| byte.is_ascii_lowercase())
        && !Knowledge::built_in().is_package_name(first)
        && !first.is_empty()
    {
        text[..1].make_ascii_uppercase();
    }
    text
}

impl<'a> Diagnosis<'a> {
    fn context(&self, members: &[Sighting<'a>]) -> Context<'a> {
        let mut context = Context::new(
            self.knowledge,
            self.digest,
            &self.events,
            members.iter().map(|it| it.seen).collect(),
        );
        context.culprit = culprit::find(self.knowledge, self.digest, members);
        context.account = account::account(self.digest, &self.sightings, members);
        let exceptions = || {
            members.iter().filter(|it| it.weight() != Some(Weight::Symptom)).filter_map(Sighting::exception)
        };
        context.exception.set(exceptions().next().or_else(|| members.iter().find_map(Sighting::exception)));
        context.focus.set(members.first().and_then(Sighting::telling));
        context
    }

    fn file(&self, place: Place) -> Option<String> {
        self.files.get(place.file).cloned()
    }

    fn incident(&self, context: &Context<'a>, members: &[Sighting<'a>]) -> Incident {
        let (lead, tests) = (&members[0], location::failed_tests(context, members));
        let ranking = rank::rank(context, &Grounds::of(members, &self.sightings));
        let causes: Vec<_> = ranking
            .causes
            .iter()
            .enumerate()
            .map(|(index, it)| self.cause(context, it, index == 0))
            .collect();
        let best = ranking.causes.first();
        let has_commands =
            causes.first().is_some_and(|it| it.fixes.iter().any(|fix| !fix.commands.is_empty()));
        let (quote, location) = (lead.quote(), location::location(context, members));
        Incident {
            file: self.file(quote.place),
            line: quote.place.line,
            message: quote.text.clone(),
            fingerprint: fingerprint(&quote.text, location.as_ref()),
            action: best
                .filter(|it| it.confidence >= ACTIONABLE)
                .map_or(Action::Investigate, |it| advice::action(context, it))
                .to_string(),
            causes,
            ruled_out: ranking
                .ruled_out
                .iter()
                .map(|(cause, why)| RuledOut { id: cause.id.clone(), why: why.clone() })
                .collect(),
            questions: advice::questions(context, &ranking.causes, has_commands),
            environment: setup::environment(&context.scope, &context.setup),
            time: account::first_timed(members).and_then(|it| Some(it.time?.to_string())),
            location,
            test: tests.first().map(|it| it.name.clone()),
            reproduce: tests.first().and_then(|it| location::reproduce(context, it)),
            tests: tests.into_iter().map(|it| it.name).collect(),
            culprit: context.culprit.as_ref().map(|(culprit, _)| culprit.clone()),
            victims: context.culprit.iter().flat_map(|(_, victims)| victims.clone()).collect(),
        }
    }

    fn cause(&self, context: &Context<'a>, ranked: &Ranked<'_, 'a>, is_best: bool) -> Cause {
        context.variant.set(ranked.variant);
        let title = ranked.cause.summary.iter().find_map(|summary| context.fill(summary)).unwrap_or_default();
        let mut reasons: Vec<_> = ranked.reasons.iter().map(|reason| sentence(reason)).collect();
        reasons.dedup();
        if reasons.is_empty() {
            reasons.push(ranked.cause.explanation.clone());
        }
        let mut sources: Vec<_> =
            ranked.findings.iter().map(|it| it.source.to_string()).filter(|it| !it.is_empty()).collect();
        sources.dedup();
        Cause {
            id: ranked.cause.id.clone(),
            variant: ranked.variant.map(String::from),
            confidence: ranked.confidence,
            summary: format!("{title}. {}", reasons.join(" ")),
            title,
            evidence: self.evidence(&ranked.witnesses),
            fixes: advice::fixes(context, ranked, is_best || ranked.confidence >= WORTH_FIXING),
            sources,
        }
    }

    /// Each line once, with all that it shows.
    fn evidence(&self, witnesses: &[Witness]) -> Vec<Evidence> {
        let mut evidence: Vec<(Place, Evidence)> = Vec::new();
        // An assumed fact stands on no line.
        for Witness { quote, note, supports } in witnesses.iter().filter(|it| it.quote.place.line > 0) {
            match evidence.iter_mut().find(|(place, it)| *place == quote.place && it.supports == *supports) {
                Some((_, it))
                    if it.note.contains(note.as_str())
                        || it.note.split(", ").next() == note.split(", ").next() => {}
                Some((_, it)) if it.note.is_empty() => it.note = note.clone(),
                Some((_, it)) => it.note = format!("{}; {note}", it.note),
                None => {
                    let (file, line, text) = (self.file(quote.place), quote.place.line, quote.text.clone());
                    evidence.push((
                        quote.place,
                        Evidence { file, line, text, note: note.clone(), supports: *supports },
                    ));
                }
            }
        }
        evidence.sort_by_key(|(_, it)| !it.supports);
        evidence.into_iter().map(|(_, it)| it).take(MOST_EVIDENCE).collect()
    }

    fn harmless(&self, context: &Context<'a>) -> Vec<Harmless> {
        let matches = self
            .sightings
            .iter()
            .filter(|it| it.seen.item.exceptions().is_empty())
            .flat_map(|it| it.with_role(|role| role == Role::Harmless).take(1));
        let describe =
            |(row, found): (&logdoc_rules::signature::Signature, &'a crate::extract::observation::Match)| {
                let place = found.quote.place;
                Some(Harmless {
                    file: self.file(place),
                    line: place.line,
                    why: context.fill_for(found, row.note.as_ref()?)?,
                })
            };
        matches.filter_map(describe).collect()
    }
}
