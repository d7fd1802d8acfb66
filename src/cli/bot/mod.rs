//! `logdoc bot`: answers one event from a forge or forum. `serve` takes the same turns from a queue.

mod address;
mod arguments;
mod client;
pub mod config;
pub mod failure;
pub mod forge;
pub mod policy;
mod refusal;
mod replay;
pub mod secret;
pub mod turn;

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

pub use arguments::Bot;
use config::{Config, Site};
use failure::Trouble;
use forge::{Event, Forge, Place, Service};
use policy::Policy;
use secret::Secret;
use turn::{Memory, Outcome, Record, Turn};

use super::terminal::{name_of, open, say, unreadable, write_out};

const MOST_TRIES: u32 = 5;
const LONGEST_WAIT: SignedDuration = SignedDuration::from_mins(5);

pub fn run(arguments: &Bot) -> Result<(), String> {
    let config = arguments.config.as_deref().map(Config::load).transpose()?.unwrap_or_default();
    let (policy, service) = (Policy::new(&config)?, arguments.forge);
    let mut site = config.forge.unwrap_or_default();
    if site.kind.is_some_and(|kind| kind != service) {
        return Err("--forge and the configuration's [forge] name different services".into());
    }
    let runner = match service {
        Service::Github | Service::Gitea => std::env::var("GITHUB_SERVER_URL").ok(),
        Service::Gitlab => std::env::var("CI_SERVER_URL").ok(),
        Service::Discourse => None,
    };
    site.url = arguments.url.clone().or(site.url).or(runner);
    if let Some(project) = &arguments.replay {
        let forge = service.connect(&site, token(&site)?)?;
        return replay::run(&policy, &*forge, &service.project(project)?, arguments.limit, arguments.format);
    }
    let (Some(name), Some(path)) = (&arguments.event, &arguments.payload) else {
        unreachable!("clap requires both where there is no --replay")
    };
    let silent = |why: &str| say(&format!("logdoc: silent, since {why}"));
    let event = match read_event(service, name, path)?.and_then(|it| it.admitted(&policy, &site)) {
        Ok(event) => event,
        Err(why) => {
            silent(why);
            return Ok(());
        }
    };
    if arguments.dry_run {
        match event.preview(&policy) {
            Ok(comment) => write_out(&comment)?,
            Err(why) => silent(&why),
        }
        return Ok(());
    }
    if service != Service::Discourse && event.target.project().is_empty() {
        return Err(format!("{} names no repository or project", name_of(path)));
    }
    let forge = service.connect(&site, Some(required_token(&site)?))?;
    let memory = Passing { forge: &*forge, start: event.written(), records: RefCell::default() };
    let turn = Turn { policy: &policy, forge: &*forge, memory: &memory };
    let outcome = patiently(|| {
        loop {
            match turn.take(&event.target)? {
                Outcome::Unsettled(time) => sleep_until(time),
                outcome => return Ok(outcome),
            }
        }
    });
    say(&format!(
        "logdoc: {}: {}",
        event.target,
        outcome.map_err(|it| format!("{}: {it}", event.target))?.describe()
    ));
    Ok(())
}

fn token(site: &Site) -> Result<Option<Secret>, String> {
    Secret::find(site.token_file.as_deref(), "LOGDOC_TOKEN")
}

pub fn required_token(site: &Site) -> Result<Secret, String> {
    token(site)?.ok_or_else(|| "posting needs a token: set LOGDOC_TOKEN, or token_file in [forge]".into())
}

fn read_event(service: Service, name: &str, path: &Path) -> Result<Result<Event, &'static str>, String> {
    let mut payload = Vec::new();
    open(path).and_then(|mut it| it.read_to_end(&mut payload)).map_err(|error| unreadable(path, &error))?;
    service.event(name, &payload).map_err(|why| format!("{}: {why}", name_of(path)))
}

/// Tries again after an outage or a rate limit, for as long as a command may reasonably hang.
fn patiently<T>(mut work: impl FnMut() -> failure::Result<T>) -> failure::Result<T> {
    let mut earlier = 0;
    loop {
        let mut failure = match work() {
            Err(failure) if matches!(failure.trouble, Trouble::Passing | Trouble::Limited(_)) => failure,
            result => return result,
        };
        let now = Timestamp::now();
        let time = failure.retry_at(now, earlier);
        earlier += 1;
        if time > now + LONGEST_WAIT {
            failure.message += &format!("; the limit lasts until {time:.0}");
        }
        if earlier == MOST_TRIES || time > now + LONGEST_WAIT {
            return Err(failure);
        }
        say(&format!("logdoc: {failure}; trying again in {} s", now.duration_until(time).as_secs()));
        sleep_until(time);
    }
}

fn sleep_until(time: Timestamp) {
    std::thread::sleep(Timestamp::now().duration_until(time).try_into().unwrap_or_default());
}

/// The memory of one command. What other runs have posted, it asks the service.
struct Passing<'a> {
    forge: &'a dyn Forge,
    start: Timestamp,
    records: RefCell<HashMap<String, Record>>,
}

impl Memory for Passing<'_> {
    fn start(&self) -> Timestamp {
        self.start
    }

    fn recall(&self, place: &Place) -> failure::Result<Option<Record>> {
        Ok(self.records.borrow().get(&place.key()).cloned())
    }

    fn keep(&self, place: &Place, record: &Record) -> failure::Result<()> {
        self.records.borrow_mut().insert(place.key(), record.clone());
        Ok(())
    }

    fn comments(&self, place: &Place, since: Timestamp) -> failure::Result<Vec<Timestamp>> {
        let mut times = self.forge.own_comments(place, since)?;
        times.retain(|it| *it > since);
        Ok(times)
    }
}
