//! What is known of each rank of a distributed job.

use std::collections::BTreeMap;

use crate::extract::job::{Echo, RankNote};
use crate::extract::observation::Event;

const MOST_RANKS: usize = 16_384;
/// The signatures, and the different errors, remembered of one rank.
const MOST_KINDS: usize = 8;

#[derive(Debug, Default)]
pub struct Rank {
    pub note: RankNote,
    pub signatures: Vec<usize>,
    /// The keys of its events.
    pub failures: Vec<u64>,
}

/// By run, then by rank.
#[derive(Default)]
pub struct Ranks(BTreeMap<(u64, u32), Rank>);

fn remember<T: PartialEq>(kept: &mut Vec<T>, item: T) {
    if kept.len() < MOST_KINDS && !kept.contains(&item) {
        kept.push(item);
    }
}

impl Ranks {
    fn entry(&mut self, run: u64, rank: u32) -> Option<&mut Rank> {
        let has_room = self.0.len() < MOST_RANKS || self.0.contains_key(&(run, rank));
        has_room.then(|| self.0.entry((run, rank)).or_default())
    }

    pub fn add_note(&mut self, run: u64, new: RankNote) {
        let Some(Rank { note, .. }) = self.entry(run, new.rank) else { return };
        // A smaller communicator numbers its ranks anew.
        if new.world.is_some() && new.world < note.world {
            return;
        }
        let has_place = new.world.is_some() || note.host.is_none();
        *note = RankNote {
            host: new.host.filter(|_| has_place).or(note.host.take()),
            gpu: new.gpu.or(note.gpu),
            local: new.local.or(note.local),
            world: new.world.or(note.world),
            enqueued: new.enqueued.max(note.enqueued),
            rank: new.rank,
        };
    }

    pub fn add_event(&mut self, run: u64, event: &Event) {
        let Some(rank) = event.quote().and_then(|quote| self.entry(run, quote.rank?)) else { return };
        event.matches().for_each(|it| remember(&mut rank.signatures, it.signature));
        if rank.failures.len() < MOST_KINDS {
            remember(&mut rank.failures, event.key());
        }
    }

    pub fn add_echo(&mut self, run: u64, echo: &Echo) {
        let Some(rank) = self.entry(run, echo.rank) else { return };
        echo.signatures.iter().for_each(|it| remember(&mut rank.signatures, *it));
        remember(&mut rank.failures, echo.key);
    }

    pub fn of_run(&self, run: u64) -> impl Iterator<Item = (u32, &Rank)> + Clone {
        self.0.range((run, 0)..=(run, u32::MAX)).map(|((_, rank), it)| (*rank, it))
    }
}
