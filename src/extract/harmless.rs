//! Passes over a harmless line once a window has shown it a few times. Healthy logs repeat some on every step.

use logdoc_rules::signature::Role;

use super::Target;
use super::observation::Observation;
use super::reader::Reader;

/// Where a text begins: more than a report names. Later windows add one each.
const AT_START: usize = 4;

/// The harmless signatures seen in a window, each with its count.
pub struct Harmless {
    seen: Vec<(usize, usize)>,
    enough: usize,
}

impl Harmless {
    pub fn new(is_first: bool) -> Self {
        Self { seen: Vec::new(), enough: if is_first { AT_START } else { 1 } }
    }

    /// Any other anchor in the same line still has that line read, and with all its signatures.
    pub fn is_spent(&self, target: Target) -> bool {
        self.seen
            .iter()
            .any(|(signature, count)| target == Target::Signature(*signature) && *count >= self.enough)
    }

    /// Counts the observations from `from` on.
    pub fn count(&mut self, reader: &Reader, from: usize) {
        let events = reader.observations[from..].iter().filter_map(Observation::event);
        let signatures = events.flat_map(|event| event.matches()).map(|it| it.signature);
        for signature in signatures.filter(|it| reader.knowledge.signature(*it).role == Role::Harmless) {
            match self.seen.iter_mut().find(|(other, _)| *other == signature) {
                Some((_, count)) => *count += 1,
                None => self.seen.push((signature, 1)),
            }
        }
    }
}
