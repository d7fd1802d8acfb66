//! The catch-up poll, for the events that never arrived.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::state::State;
use crate::cli::bot::failure::{Failure, Result, Trouble};
use crate::cli::bot::forge::{Forge, Listing, Target};
use crate::cli::bot::turn::Memory;

/// Each poll looks this far behind the last, for clocks that differ and lists that lag.
const OVERLAP: SignedDuration = SignedDuration::from_mins(2);
/// Times come in whole seconds, so a change this recent may not be the last one to bear its time.
const GRAIN: SignedDuration = SignedDuration::from_secs(2);

pub struct Poll {
    /// Each with when it is polled next.
    projects: Vec<(String, Timestamp)>,
    interval: SignedDuration,
    /// The changes within the overlap that are already queued, by target.
    seen: HashMap<String, Timestamp>,
}

impl Poll {
    pub fn new(projects: Vec<String>, interval: SignedDuration) -> Self {
        let projects = projects.into_iter().filter(|_| !interval.is_zero()).map(|it| (it, Timestamp::now()));
        Self { projects: projects.collect(), interval, seen: HashMap::new() }
    }

    pub fn due(&self) -> Option<Timestamp> {
        self.projects.iter().map(|(_, due)| *due).min()
    }

    /// Polls the project that is due first.
    pub fn run(&mut self, forge: &dyn Forge, state: &State, with_ci: bool) -> Result<()> {
        let Some((project, due)) = self.projects.iter_mut().min_by_key(|(_, due)| *due) else {
            return Ok(());
        };
        let (now, name) = (Timestamp::now(), format!("poll {}", project.to_lowercase()));
        let since = state.time(&name)?.map_or(state.start(), |last| state.start().max(last - OVERLAP));
        let found = changes(forge, project, since, with_ci);
        // Counted from its end, so that a slow poll leaves time for the queue.
        *due = Timestamp::now() + self.interval;
        let mut changes = found.map_err(|it| Failure { message: format!("{project}: {it}"), ..it })?;
        changes.sort_by_key(|(_, time)| *time);
        changes.retain(|(target, time)| self.seen.get(&target.key()).is_none_or(|seen| seen < time));
        state.enqueue(&changes.iter().map(|(target, _)| target.clone()).collect::<Vec<_>>())?;
        self.seen.retain(|_, time| *time >= since - self.interval);
        self.seen.extend(
            changes
                .iter()
                .filter(|(_, time)| *time < now - GRAIN)
                .map(|(target, time)| (target.key(), *time)),
        );
        state.set_time(&name, now)
    }
}

fn changes(
    forge: &dyn Forge,
    project: &str,
    since: Timestamp,
    with_ci: bool,
) -> Result<Vec<(Target, Timestamp)>> {
    let threads = forge.threads(project, Listing::ChangedSince(since))?;
    let commits = match with_ci.then(|| forge.failed_commits(project, since)) {
        // A token for issues alone, or a project with no CI, must not stop the threads.
        None | Some(Err(Failure { trouble: Trouble::Denied | Trouble::Lasting, .. })) => Vec::new(),
        Some(commits) => commits?,
    };
    let threads = threads.into_iter().map(|(place, time)| (Target::Thread(place), time));
    Ok(threads.chain(commits.into_iter().map(|(commit, time)| (Target::Commit(commit), time))).collect())
}
