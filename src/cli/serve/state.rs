//! The server's file: its queue, and what it has said. Each change is on disk before its call returns.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, OptionalExtension, params};

use crate::cli::bot::failure::{Failure, Result};
use crate::cli::bot::forge::{Place, Target};
use crate::cli::bot::turn::{Memory, Record};

const FORMAT: i64 = 1;
/// As `state.sql` sets it.
const APPLICATION: i64 = 1_819_240_291;

pub struct State {
    connection: Mutex<Connection>,
    start: Timestamp,
}

pub struct Job {
    pub key: String,
    /// An error where the row cannot be read.
    pub target: Result<Target>,
    pub accepted: Timestamp,
    pub due: Timestamp,
    pub failures: u32,
    events: i64,
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Self {
        Self::passing(format!("the state file: {error}"))
    }
}

fn time(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

/// Rounded up, so that no wait ends early.
fn stored(time: Timestamp) -> i64 {
    time.as_millisecond() + i64::from(time.subsec_nanosecond() % 1_000_000 > 0)
}

impl State {
    pub fn open(path: &Path) -> std::result::Result<Self, String> {
        let wrong = |why: &str| format!("cannot open the state file {}: {why}", path.display());
        let failed = |error: rusqlite::Error| match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => wrong("another server has it open"),
            _ => wrong(&error.to_string()),
        };
        let connection = Connection::open(path).map_err(failed)?;
        connection.busy_timeout(Duration::from_secs(1)).map_err(failed)?;
        let number = |query| connection.query_row(query, [], |row| row.get::<_, i64>(0)).map_err(failed);
        let is_new = number("SELECT count(*) FROM sqlite_schema")? == 0;
        match (number("PRAGMA application_id")?, number("PRAGMA user_version")?) {
            (APPLICATION, FORMAT) => {}
            (APPLICATION, format) => {
                return Err(wrong(&format!("it has format {format}, and this release reads {FORMAT}")));
            }
            _ if is_new => {}
            _ => return Err(wrong("it is another program's database")),
        }
        // Two workers on one queue could both comment, so the lock is never let go.
        let modes = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;";
        let tables = if is_new { include_str!("state.sql") } else { "" };
        let now = Timestamp::now();
        // Services give a post's time in whole seconds. A comment that was on its way at a kill may still be.
        let (start, now) = (now.as_second() * 1000, stored(now));
        let first_steps = format!(
            "{modes} BEGIN EXCLUSIVE; {tables} INSERT OR IGNORE INTO times VALUES ('start', {start});
             UPDATE threads SET sent = {now} WHERE NOT commented AND sent > {now} - 300000; COMMIT;"
        );
        connection.execute_batch(&first_steps).map_err(failed)?;
        let start = time(number("SELECT time FROM times WHERE name = 'start'")?);
        Ok(Self { connection: Mutex::new(connection), start })
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A target that is already waiting keeps its place.
    pub fn enqueue(&self, targets: &[Target]) -> Result<()> {
        let mut connection = self.connection();
        let (batch, now) = (connection.transaction()?, Timestamp::now().as_millisecond());
        for target in targets {
            batch.execute(
                "INSERT INTO jobs (key, target, accepted, due) VALUES (?1, ?2, ?3, ?3)
                 ON CONFLICT DO UPDATE SET events = events + 1, accepted = ?3",
                params![target.key(), serde_json::to_string(target).expect("a target has no map"), now],
            )?;
        }
        Ok(batch.commit()?)
    }

    pub fn waiting(&self) -> Result<i64> {
        Ok(self.connection().query_row("SELECT count(*) FROM jobs", [], |row| row.get(0))?)
    }

    /// The job that is due first. It stays in the queue until it is finished.
    pub fn next(&self) -> Result<Option<Job>> {
        let query =
            "SELECT key, target, accepted, due, failures, events FROM jobs ORDER BY due, rowid LIMIT 1";
        let job = self.connection().query_row(query, [], |row| {
            let target = serde_json::from_str(&row.get::<_, String>(1)?);
            Ok(Job {
                key: row.get(0)?,
                target: target.map_err(|error| Failure::lasting(format!("its row cannot be read: {error}"))),
                accepted: time(row.get(2)?),
                due: time(row.get(3)?),
                failures: row.get(4)?,
                events: row.get(5)?,
            })
        });
        Ok(job.optional()?)
    }

    pub fn postpone(&self, job: &Job, due: Timestamp, failures: u32) -> Result<()> {
        let query = "UPDATE jobs SET due = ?2, failures = ?3 WHERE key = ?1";
        Ok(self.connection().execute(query, params![job.key, stored(due), failures]).map(drop)?)
    }

    /// An event that came during the turn may tell of a post that the turn did not see, so it earns another.
    pub fn finish(&self, job: &Job) -> Result<()> {
        let query = "DELETE FROM jobs WHERE key = ?1 AND events = ?2";
        let deleted = self.connection().execute(query, params![job.key, job.events])?;
        if deleted == 0 { self.postpone(job, Timestamp::now(), 0) } else { Ok(()) }
    }

    pub fn time(&self, name: &str) -> Result<Option<Timestamp>> {
        let found =
            self.connection().query_row("SELECT time FROM times WHERE name = ?1", [name], |row| row.get(0));
        Ok(found.optional()?.map(time))
    }

    pub fn set_time(&self, name: &str, time: Timestamp) -> Result<()> {
        Ok(self
            .connection()
            .execute("REPLACE INTO times VALUES (?1, ?2)", params![name, stored(time)])
            .map(drop)?)
    }
}

impl Memory for State {
    fn start(&self) -> Timestamp {
        self.start
    }

    fn recall(&self, place: &Place) -> Result<Option<Record>> {
        let query = "SELECT cause, sent, commented FROM threads WHERE key = ?1";
        let record = self.connection().query_row(query, [place.key()], |row| {
            Ok(Record {
                cause: row.get(0)?,
                sent: row.get::<_, Option<_>>(1)?.map(time),
                commented: row.get(2)?,
            })
        });
        Ok(record.optional()?)
    }

    fn keep(&self, place: &Place, record: &Record) -> Result<()> {
        let values = params![place.key(), record.cause, record.sent.map(stored), record.commented];
        Ok(self.connection().execute("REPLACE INTO threads VALUES (?1, ?2, ?3, ?4)", values).map(drop)?)
    }

    fn comments(&self, place: &Place, since: Timestamp) -> Result<Vec<Timestamp>> {
        let connection = self.connection();
        let mut query = connection.prepare("SELECT sent FROM threads WHERE sent > ?1 AND key != ?2")?;
        let times = query.query_map(params![stored(since), place.key()], |row| row.get(0).map(time))?;
        Ok(times.collect::<rusqlite::Result<_>>()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::bot::forge::{Commit, Sort};

    fn issue(number: u64) -> Place {
        Place::new("vision/trainer", Sort::Issue, number)
    }

    /// A state file made by `script`, or a new one.
    fn open(script: &str) -> (tempfile::TempDir, std::result::Result<State, String>) {
        let folder = tempfile::tempdir().unwrap();
        Connection::open(folder.path().join("state")).unwrap().execute_batch(script).unwrap();
        let state = State::open(&folder.path().join("state"));
        (folder, state)
    }

    #[test]
    fn an_event_during_a_turn_earns_another() {
        let (_folder, state) = open("");
        let (state, target) = (state.unwrap(), [Target::Thread(issue(1))]);
        state.enqueue(&target).unwrap();
        let job = state.next().unwrap().unwrap();
        state.enqueue(&target).unwrap();
        state.finish(&job).unwrap();
        assert_eq!(state.waiting().unwrap(), 1);
        state.finish(&state.next().unwrap().unwrap()).unwrap();
        assert_eq!(state.waiting().unwrap(), 0);
    }

    #[test]
    fn a_file_that_is_in_use_foreign_or_newer_is_refused() {
        let (folder, _first) = open("");
        assert!(State::open(&folder.path().join("state")).err().unwrap().contains("another server"));
        assert!(open("CREATE TABLE mine (x)").1.err().unwrap().contains("another program's"));
        let newer = format!("{} PRAGMA user_version = 2", include_str!("state.sql"));
        assert!(open(&newer).1.err().unwrap().contains("format 2"));
    }

    #[test]
    fn a_file_of_format_1_opens_whole() {
        let dump = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/state-1.sql"))
            .unwrap();
        let (_folder, state) = open(&dump);
        let state = state.unwrap();
        let commit = Commit { project: "vision/trainer".into(), sha: "0a1b2c3".into(), request: Some(4) };
        for expected in [Target::Thread(issue(2)), Target::Commit(commit)] {
            let job = state.next().unwrap().unwrap();
            assert_eq!((job.target.as_ref().unwrap(), &job.key), (&expected, &expected.key()));
            state.finish(&job).unwrap();
        }
        let record = Record { cause: Some("driver.too-old".into()), sent: Some(time(2000)), commented: true };
        assert_eq!(state.recall(&issue(1)).unwrap(), Some(record));
        assert_eq!(
            (state.start(), state.time("poll vision/trainer").unwrap()),
            (time(1000), Some(time(5000)))
        );
    }
}
