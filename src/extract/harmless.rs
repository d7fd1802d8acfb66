//! Passes over a harmless line once a window has shown it a few times. Healthy logs repeat some on every step.

use logdoc_rules::signature::Role;

use super::Target;
use super::observation::Observation;
use super::reader::Reader;

/// More than a report names.
const ENOUGH: usize = 4;

/// The harmless signatures seen in a window, each with its count.
#[derive(Default)]
pub struct Harmless(Vec<(usize, usize)>);

impl Harmless {
    /// Any other anchor in the same line still has that line read, and with all its signatures.
    pub fn is_spent(&self, target: Target) -> bool {
        self.0.iter().any(|(signature, count)| target == Target::Signature(*signature) && *count >= ENOUGH)
    }

    /// Counts the observations from `from` on.
    pub fn count(&mut self, reader: &Reader, from: usize) {
        let events = reader.observations[from..]
            .iter()
            .filter_map(|it| if let Observation::Event(event) = it { Some(event) } else { None });
        let signatures = events.flat_map(|event| event.matches()).map(|it| it.signature);
        for signature in signatures.filter(|it| reader.knowledge.signature(*it).role == Role::Harmless) {
            match self.0.iter_mut().find(|(other, _)| *other == signature) {
                Some((_, count)) => *count += 1,
                None => self.0.push((signature, 1)),
            }
        }
    }
}
