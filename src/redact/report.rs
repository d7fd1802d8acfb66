//! Masks the secrets in a report itself, so that no format can show one.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::secrets::{self, MASK, is_distinctive, looks_random};
use super::words::{before, byte_at};
use crate::digest::Digest;
use crate::fingerprint::fingerprint;
use crate::report::{
    Cause, Checkpoint, Culprit, Environment, Evidence, Fix, Gpu, Harmless, Incident, Location, Package,
    Question, Report, RuledOut, Run, Verdict, Warning,
};

/// `report` without secrets. A value may be captured from a line that is not quoted, so `digest` is searched too.
pub fn masked(mut report: Report, digest: &Digest) -> Report {
    let mut known = BTreeSet::new();
    let mut learn = |text: &str| {
        known.extend(secrets::find(text.as_bytes()).into_iter().map(|it| text.as_bytes()[it.value].to_vec()));
    };
    report.each_string(&mut |text| learn(text));
    for seen in digest.events() {
        seen.item.matches().for_each(|it| learn(&it.quote.text));
    }
    if !known.is_empty() {
        report.each_string(&mut |text| mask(text, &known));
        for incident in report.incidents.iter_mut().filter(|it| it.message.contains(MASK)) {
            incident.fingerprint = fingerprint(&incident.message, incident.location.as_ref());
        }
    }
    report
}

/// `text` without its secrets.
pub fn masked_text(mut text: String) -> String {
    mask(&mut text, &BTreeSet::new());
    text
}

fn mask(text: &mut String, known: &BTreeSet<Vec<u8>>) {
    let bytes = text.as_bytes();
    let mut spans: Vec<_> = secrets::find(bytes).into_iter().map(|it| it.value).collect();
    for secret in known {
        spans.extend(repeats(bytes, secret));
    }
    spans.extend(pieces(bytes, known));
    spans.sort_by_key(|it| it.start);
    let (mut masked, mut at) = (String::new(), 0);
    for span in spans {
        if span.start >= at {
            masked.extend([&text[at..text.floor_char_boundary(span.start).max(at)], MASK]);
        }
        at = at.max(text.ceil_char_boundary(span.end));
    }
    *text = masked + &text[at..];
}

/// Where a secret stands again. A password that is a plain word counts only in quotation marks, as captures are.
fn repeats<'a>(text: &'a [u8], secret: &'a [u8]) -> impl Iterator<Item = Range<usize>> {
    let is_distinctive = is_distinctive(secret);
    let is_mark = |byte: u8| b"'\"`".contains(&byte);
    let spans = memchr::memmem::find_iter(text, secret).map(|at| at..at + secret.len());
    spans
        .filter(move |it| is_distinctive || is_mark(before(text, it.start)) && is_mark(byte_at(text, it.end)))
}

/// Where a part of a secret stands, as when a capture ends at a dash or a message is clipped.
fn pieces<'a>(text: &'a [u8], known: &'a BTreeSet<Vec<u8>>) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    text.split(|it| !it.is_ascii_alphanumeric()).filter_map(move |run| {
        let span = at..at + run.len();
        at = span.end + 1;
        let is_piece = looks_random(run, 8) && known.iter().any(|it| memchr::memmem::find(it, run).is_some());
        is_piece.then_some(span)
    })
}

trait Strings {
    fn each_string(&mut self, visit: &mut dyn FnMut(&mut String));
}

/// The patterns have no `..`, so a new field does not compile until it is listed.
macro_rules! fields {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Strings for $name {
            fn each_string(&mut self, visit: &mut dyn FnMut(&mut String)) {
                let Self { $($field),* } = self;
                $($field.each_string(visit);)*
            }
        }
    )*};
}

fields! {
    Report { schema, verdict, incidents, warnings, harmless, flaky, run, environment, notes, database_date }
    Incident {
        file, line, message, fingerprint, action, causes, ruled_out, questions, environment, time, location, test,
        tests, reproduce, culprit, victims
    }
    Cause { id, variant, confidence, title, summary, evidence, fixes, sources }
    Evidence { file, line, text, note, supports }
    Fix { summary, commands, verify, risk, needs_root, args }
    RuledOut { id, why }
    Question { fact, command, why }
    Warning { id, summary, evidence }
    Harmless { file, line, why }
    Environment { gpus, driver, driver_cuda, toolkit, cudnn, python, os, packages }
    Gpu { name, compute_capability, candidates }
    Package { version }
    Location { file, line, function, statement, caveat }
    Culprit { rank, host, gpu, why }
    Run { last_step, last_loss, last_progress_line, died_at, silence_seconds, last_checkpoint, unfinished_checkpoint }
    Checkpoint { path, line }
}

macro_rules! without_text {
    ($($name:ty),*) => {$(
        impl Strings for $name {
            fn each_string(&mut self, _: &mut dyn FnMut(&mut String)) {}
        }
    )*};
}

without_text!(bool, u32, u64, f64, Verdict);

impl Strings for String {
    fn each_string(&mut self, visit: &mut dyn FnMut(&mut String)) {
        visit(self);
    }
}

impl<T: Strings> Strings for Option<T> {
    fn each_string(&mut self, visit: &mut dyn FnMut(&mut String)) {
        self.iter_mut().for_each(|it| it.each_string(visit));
    }
}

impl<T: Strings> Strings for Vec<T> {
    fn each_string(&mut self, visit: &mut dyn FnMut(&mut String)) {
        self.iter_mut().for_each(|it| it.each_string(visit));
    }
}

impl<T: Strings> Strings for BTreeMap<String, T> {
    fn each_string(&mut self, visit: &mut dyn FnMut(&mut String)) {
        for (mut key, mut value) in std::mem::take(self) {
            visit(&mut key);
            value.each_string(visit);
            self.insert(key, value);
        }
    }
}
