//! The one thread that calls the service. GitHub asks for requests in series, and so no two turns can both comment.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::log;
use super::metrics::Metrics;
use super::poll::Poll;
use super::state::{Job, State};
use crate::cli::bot::failure::{Failure, Result, Trouble};
use crate::cli::bot::forge::Forge;
use crate::cli::bot::policy::Policy;
use crate::cli::bot::turn::{Outcome, Turn};

const LONGEST_EFFORT: SignedDuration = SignedDuration::from_hours(7 * 24);
/// The clock is read at least this often, in case it was set.
const LONGEST_SLEEP: Duration = Duration::from_secs(60);
const AFTER_A_DISK_ERROR: SignedDuration = SignedDuration::from_secs(5);
/// The name under which the end of a rate limit is stored.
const LIMIT: &str = "limit";

/// Wakes the worker.
#[derive(Default)]
pub struct Bell {
    flags: Mutex<Flags>,
    changed: Condvar,
}

#[derive(Default)]
struct Flags {
    rung: bool,
    stopped: bool,
}

impl Bell {
    fn flags(&self) -> MutexGuard<'_, Flags> {
        self.flags.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn ring(&self) {
        self.flags().rung = true;
        self.changed.notify_one();
    }

    pub fn stop(&self) {
        self.flags().stopped = true;
        self.changed.notify_one();
    }

    pub fn is_stopped(&self) -> bool {
        self.flags().stopped
    }

    fn wait_until(&self, time: Timestamp) {
        let wait =
            Duration::try_from(Timestamp::now().duration_until(time)).unwrap_or_default().min(LONGEST_SLEEP);
        let woken = self.changed.wait_timeout_while(self.flags(), wait, |it| !it.rung && !it.stopped);
        woken.unwrap_or_else(PoisonError::into_inner).0.rung = false;
    }
}

pub struct Worker {
    pub policy: Arc<Policy>,
    pub forge: Box<dyn Forge>,
    pub state: Arc<State>,
    pub bell: Arc<Bell>,
    pub metrics: Arc<Metrics>,
    pub poll: Poll,
}

/// So that `/healthz` tells of a crash.
impl Drop for Worker {
    fn drop(&mut self) {
        self.bell.stop();
    }
}

impl Worker {
    pub fn run(mut self) {
        while !self.bell.is_stopped() {
            let next = self.step().unwrap_or_else(|failure| {
                log(&failure.message);
                Timestamp::now() + AFTER_A_DISK_ERROR
            });
            self.bell.wait_until(next);
        }
    }

    /// Does what is due first, and says when to look again.
    fn step(&mut self) -> Result<Timestamp> {
        let (now, job) = (Timestamp::now(), self.state.next()?);
        let poll = self.poll.due().unwrap_or(Timestamp::MAX);
        let due =
            job.as_ref().map_or(poll, |it| it.due.min(poll)).max(self.state.time(LIMIT)?.unwrap_or_default());
        if due > now {
            return Ok(due);
        }
        match job.filter(|it| it.due <= poll) {
            Some(job) => self.work_on(&job)?,
            None => {
                let result = self.poll.run(&*self.forge, &self.state, self.policy.ci);
                self.metrics.poll(if result.is_ok() { "done" } else { "failed" });
                if let Err(failure) = result {
                    log(&format!("the poll failed: {failure}"));
                    self.heed(&failure, 0)?;
                }
            }
        }
        Ok(now)
    }

    fn work_on(&self, job: &Job) -> Result<()> {
        // The turn counts as failed until it ends, so that one which kills the process cannot hold up the rest.
        self.state.postpone(
            job,
            Failure::passing("").retry_at(Timestamp::now(), job.failures),
            job.failures + 1,
        )?;
        let turn = Turn { policy: &self.policy, forge: &*self.forge, memory: &*self.state };
        let result = match &job.target {
            Ok(target) => catch_unwind(AssertUnwindSafe(|| turn.take(target)))
                .unwrap_or_else(|_| Err(Failure::lasting("logdoc crashed on it"))),
            Err(failure) => Err(Failure::lasting(&failure.message)),
        };
        let (name, words, again) = match result {
            Ok(outcome) => {
                let again = outcome.resume_at().map(|time| (time, job.failures));
                (name_of(&outcome), outcome.describe(), again)
            }
            Err(failure) if failure.trouble == Trouble::Lasting => {
                ("dropped", format!("dropped: {failure}"), None)
            }
            Err(failure) => {
                let time = self.heed(&failure, job.failures)?;
                ("retried", format!("{failure}; trying again at {time:.0}"), Some((time, job.failures + 1)))
            }
        };
        let is_stale = again.is_some() && Timestamp::now() > job.accepted + LONGEST_EFFORT;
        self.metrics.job(if is_stale { "dropped" } else { name });
        log(&format!("{}: {}{words}", job.key, if is_stale { "dropped after a week: " } else { "" }));
        match again.filter(|_| !is_stale) {
            Some((time, failures)) => self.state.postpone(job, time, failures),
            None => self.state.finish(job),
        }
    }

    /// When to try again. A rate limit holds for every call.
    fn heed(&self, failure: &Failure, earlier: u32) -> Result<Timestamp> {
        let time = failure.retry_at(Timestamp::now(), earlier);
        if matches!(failure.trouble, Trouble::Limited(_)) {
            self.state.set_time(LIMIT, time)?;
        }
        Ok(time)
    }
}

fn name_of(outcome: &Outcome) -> &'static str {
    match outcome {
        Outcome::Commented => "commented",
        Outcome::Edited => "edited",
        Outcome::Labelled => "labelled",
        Outcome::Unchanged => "unchanged",
        Outcome::Silent(_) => "silent",
        Outcome::Capped(_) => "capped",
        Outcome::Unsettled(_) => "retried",
    }
}
