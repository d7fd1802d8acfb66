//! Adds up the `[[guess]]` rows that hold of an unexplained error.

use std::collections::BTreeMap;

use super::context::Context;
use crate::extract::observation::Exception;

/// Where a guess starts from.
const UNGUESSED: f64 = -2.0;

pub struct Guessed<'a> {
    pub cause: &'a str,
    pub score: f64,
    pub note: Option<String>,
}

pub fn guesses<'a>(
    context: &Context<'a>,
    exception: &'a Exception,
) -> impl Iterator<Item = Guessed<'a>> + use<'a> {
    let before = context.exception.replace(Some(exception));
    let mut sums = BTreeMap::new();
    for row in
        context.knowledge.rules().guesses.iter().filter(|row| context.prove(&row.when, &row.unless).is_some())
    {
        for (cause, weight) in &row.suggests {
            let sum = sums.entry(cause).or_insert(Guessed { cause, score: UNGUESSED, note: None });
            sum.score += weight;
            sum.note = sum.note.take().or_else(|| context.fill(row.note.as_ref().filter(|_| *weight > 0.0)?));
        }
    }
    context.exception.set(before);
    sums.into_values()
}
