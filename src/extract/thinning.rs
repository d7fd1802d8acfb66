//! Keeps a window of nothing but different errors small. A digest would drop the same ones.

use std::collections::BTreeMap;

use super::observation::{Event, Observation};

/// The events of one kind that stay, at each end: twice what a digest keeps.
const KEPT: usize = 32;
/// The observations that a window gathers between two thinnings.
pub const BATCH: usize = 1024;

fn kind(event: &Event) -> (Option<usize>, Option<bool>) {
    (event.matches().next().map(|it| it.signature), event.exceptions().last().map(|it| it.has_stack))
}

/// Drops the middle events of each kind, and keeps only their ranks.
pub fn thin(observations: &mut Vec<Observation>) {
    // Each failed test is listed under its error.
    if observations.iter().any(|it| matches!(it, Observation::Test(..))) {
        return;
    }
    let mut counts = BTreeMap::<_, (usize, usize)>::new();
    for event in observations.iter().filter_map(Observation::event) {
        counts.entry(kind(event)).or_default().1 += 1;
    }
    observations.retain_mut(|observation| {
        let Observation::Event(event) = observation else { return true };
        let (seen, all) = counts.entry(kind(event)).or_default();
        *seen += 1;
        if *seen <= KEPT || *seen + KEPT > *all {
            return true;
        }
        let Some(echo) = event.echo() else { return false };
        *observation = Observation::Echo(event.place(), echo);
        true
    });
}
