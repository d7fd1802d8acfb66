//! Passes over the lines at the ends of a long text that differ only in their numbers from lines that told nothing new.

use std::collections::HashMap;

use super::observation::Observation;

/// Enough for every GPU of a node to be listed.
const WITH_FACTS: u8 = 16;
const WITHOUT: u8 = 2;

/// By the shape of a line: how many more of its kind are to be read.
#[derive(Default)]
pub struct Routine(HashMap<u64, u8>);

/// A hash of a line without its digits and padding.
pub fn shape(line: &[u8]) -> u64 {
    let kept = line.iter().filter(|byte| !byte.is_ascii_digit() && **byte != b' ');
    kept.fold(0, |hash: u64, byte| hash.wrapping_mul(0x100_0000_01b3) ^ u64::from(*byte))
}

impl Routine {
    pub fn is_spent(&self, shape: u64) -> bool {
        self.0.get(&shape) == Some(&0)
    }

    /// Counts a line that has been read, and that gave `found`.
    pub fn count(&mut self, shape: u64, found: &[Observation]) {
        let is_setting = |it: &Observation| matches!(it, Observation::Fact(fact) if fact.key != logdoc_rules::fact::Key::Os);
        if found.iter().all(|it| matches!(it, Observation::Fact(_) | Observation::Progress(_))) {
            let left = self.0.entry(shape).or_insert(if found.iter().any(is_setting) {
                WITH_FACTS
            } else {
                WITHOUT
            });
            *left = left.saturating_sub(1);
        }
    }
}
