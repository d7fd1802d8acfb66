//! The services, behind one interface. One file holds each one's events and calls.

mod discourse;
mod discussions;
mod event;
mod fields;
mod github;
mod gitlab;
mod links;
mod model;

use clap::ValueEnum;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

pub use event::Event;
pub use model::{Commit, Conversation, Place, Post, Sort, Target};

use super::address::Addresses;
use super::client::{Client, File};
use super::config::Site;
use super::failure::{Failure, Result};
use super::secret::Secret;

/// The bot's own comment could lie in what is left unread, so a longer thread is not answered.
const LONGEST_THREAD: usize = 3000;
/// Of the lists that are only searched or polled.
const LONGEST_LIST: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Service {
    Github,
    Gitlab,
    #[serde(alias = "forgejo")]
    #[value(alias = "forgejo")]
    Gitea,
    Discourse,
}

#[derive(Clone, Copy)]
pub enum Listing {
    ChangedSince(Timestamp),
    /// At least so many, newest first.
    Newest(usize),
}

pub trait Forge: Send + Sync {
    fn client(&self) -> &Client;
    fn read(&self, place: &Place) -> Result<Conversation>;
    fn comment(&self, conversation: &Conversation, text: &str) -> Result<()>;
    fn edit(&self, conversation: &Conversation, id: &str, text: &str) -> Result<()>;
    /// Adds to the labels that it has.
    fn label(&self, conversation: &Conversation, labels: &[&str]) -> Result<()>;
    /// A project's bug reports, each with when it last changed.
    fn threads(&self, project: &str, listing: Listing) -> Result<Vec<(Place, Timestamp)>>;
    /// When the bot commented near `place`. Times before `since` may be among them.
    fn own_comments(&self, place: &Place, since: Timestamp) -> Result<Vec<Timestamp>>;

    /// The open requests whose newest commit it is. A forum has no such things.
    fn requests_at(&self, _commit: &Commit) -> Result<Vec<Place>> {
        Ok(Vec::new())
    }

    /// The logs of the jobs that failed on a request's newest commit.
    fn failed_jobs(&self, _request: &Place, _sha: &str) -> Result<Vec<File>> {
        Ok(Vec::new())
    }

    /// The commits on which a run failed since then, each with when.
    fn failed_commits(&self, _project: &str, _since: Timestamp) -> Result<Vec<(Commit, Timestamp)>> {
        Ok(Vec::new())
    }
}

impl Service {
    /// Opens no connection yet.
    pub fn connect(self, site: &Site, token: Option<Secret>) -> std::result::Result<Box<dyn Forge>, String> {
        let url =
            site.url.as_deref().ok_or("the service's address is needed: give --url, or url in [forge]")?;
        if self == Self::Discourse && token.is_some() && site.user.is_none() {
            return Err("Discourse needs the bot's account: set user in [forge]".into());
        }
        let (is_anonymous, user) = (token.is_none(), site.user.clone());
        let client = Client::new(self, Addresses::new(self, url, site)?, token, user.clone());
        // With no token there is no account to ask for, and nothing is the bot's own.
        let user = user.or(is_anonymous.then(String::new));
        Ok(match self {
            Self::Github | Self::Gitea => Box::new(github::Github::new(client, self == Self::Gitea, user)),
            Self::Gitlab => Box::new(gitlab::Gitlab::new(client, user)),
            Self::Discourse => Box::new(discourse::Discourse::new(client, user.unwrap_or_default())),
        })
    }

    /// The event, or why it needs no work. An error says why the payload cannot be read.
    pub fn event(self, name: &str, payload: &[u8]) -> std::result::Result<event::Parsed, String> {
        let payload = payload.strip_prefix("\u{feff}".as_bytes()).unwrap_or(payload);
        let payload: Value =
            serde_json::from_slice(payload).map_err(|error| format!("the payload is not JSON: {error}"))?;
        if !payload.is_object() {
            return Err("the payload is not a JSON object".into());
        }
        let parsed = match self {
            Self::Github | Self::Gitea => github::event(name, &payload),
            Self::Gitlab => gitlab::event(name, &payload),
            Self::Discourse => discourse::event(name, &payload),
        };
        parsed.map_err(|failure| format!("the payload does not fit the event `{name}`: {failure}"))
    }

    /// A project as the user named it.
    pub fn project(self, name: &str) -> std::result::Result<String, String> {
        let (fits, expected) = match self {
            Self::Discourse => {
                (name == discourse::ALL || name.parse::<u64>().is_ok(), "a category's number or `all`")
            }
            Self::Gitlab => (name.contains('/'), "a project's path, such as GROUP/NAME"),
            Self::Github | Self::Gitea => (name.split('/').count() == 2, "OWNER/NAME"),
        };
        model::path(name)
            .ok()
            .filter(|_| fits)
            .map(String::from)
            .ok_or_else(|| format!("`{name}` is not {expected}"))
    }

    /// The projects that a server watches.
    pub fn projects(self, site: &Site) -> std::result::Result<Vec<String>, String> {
        match (self, site.projects.is_empty()) {
            (Self::Discourse, true) => Ok(vec![discourse::ALL.into()]),
            (_, true) => Err("[forge] must list its projects".into()),
            (_, false) => site
                .projects
                .iter()
                .map(|it| self.project(it).map_err(|why| format!("projects: {why}")))
                .collect(),
        }
    }
}

fn whole(posts: Vec<Value>) -> Result<Vec<Value>> {
    if posts.len() > LONGEST_THREAD {
        return Err(Failure::lasting(format!("the thread has over {LONGEST_THREAD} posts")));
    }
    Ok(posts)
}
