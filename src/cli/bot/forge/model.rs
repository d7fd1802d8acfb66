//! A thread, as every service has it.

use std::fmt;

use jiff::Timestamp;
use logdoc::bot::MARK;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cli::bot::client::File;
use crate::cli::bot::failure::{Failure, Result};

/// What an event says to look at. A server's queue stores it as JSON, so its names are part of that format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Thread(Place),
    Commit(Commit),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// On Discourse, the category's number.
    pub project: String,
    pub sort: Sort,
    pub number: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    Issue,
    /// A pull or merge request.
    Request,
    Discussion,
    Topic,
}

/// A commit on which CI has run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub project: String,
    pub sha: String,
    /// The request, where the commit is a trial merge that belongs to no branch.
    pub request: Option<u64>,
}

pub struct Conversation {
    pub place: Place,
    /// What the service needs back in order to write: a discussion's id, or a topic's tags as it gave them.
    pub handle: Value,
    pub url: String,
    pub title: String,
    pub is_open: bool,
    /// Why it is nothing for a bot, such as that it is private.
    pub off_limits: Option<&'static str>,
    pub labels: Vec<String>,
    /// The opening one first. Those that not every reader of the thread can see are left out.
    pub posts: Vec<Post>,
}

#[derive(Clone, Default)]
pub struct Post {
    pub id: String,
    /// What tells its author from others, and the name that they go by.
    pub author: String,
    pub name: String,
    /// Whether the service says that its author is a program.
    pub is_bot: bool,
    /// Whether its author is the account that the bot uses.
    pub is_own: bool,
    pub created: Timestamp,
    pub text: String,
    pub attachments: Vec<File>,
    /// The attachments that were fetched, by name.
    pub files: Vec<(String, Vec<u8>)>,
}

impl Place {
    pub fn new(project: &str, sort: Sort, number: u64) -> Self {
        Self { project: project.into(), sort, number }
    }

    /// The same for the same thread, however its project is spelt and whichever category it is moved to.
    pub fn key(&self) -> String {
        self.to_string().to_lowercase()
    }
}

impl Target {
    pub fn project(&self) -> &str {
        let (Self::Thread(Place { project, .. }) | Self::Commit(Commit { project, .. })) = self;
        project
    }

    pub fn key(&self) -> String {
        self.to_string().to_lowercase()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { project, number, .. } = self;
        match self.sort {
            Sort::Issue => write!(f, "{project}#{number}"),
            Sort::Request => write!(f, "{project}!{number}"),
            Sort::Discussion => write!(f, "{project} discussion {number}"),
            Sort::Topic => write!(f, "topic {number}"),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Thread(place) => place.fmt(f),
            Self::Commit(Commit { project, sha, request: None }) => write!(f, "{project}@{sha}"),
            Self::Commit(Commit { project, sha, request: Some(number) }) => {
                write!(f, "{project}!{number}@{sha}")
            }
        }
    }
}

impl Conversation {
    pub fn why_shut(&self) -> Option<&'static str> {
        (!self.is_open).then_some("it is closed or locked")
    }

    pub fn has_label(&self, label: &str) -> bool {
        self.labels.iter().any(|it| it.to_lowercase() == label.to_lowercase())
    }
}

impl Post {
    pub fn is_marked(&self) -> bool {
        self.text.trim_start().starts_with(MARK)
    }

    /// GitLab and Gitea mark no author as a bot, so the name must tell.
    pub fn is_by_a_bot(&self) -> bool {
        let name = self.name.to_lowercase();
        self.is_bot
            || self.is_marked()
            || ["[bot]", "-bot", "_bot"].iter().any(|it| name.ends_with(it))
            || ["project_", "group_"].iter().any(|it| name.starts_with(it)) && name.contains("_bot")
            || name.starts_with("service_account_")
            || ["gitea-actions", "forgejo-actions", "github-actions", "renovate", "dependabot"]
                .contains(&name.as_str())
    }
}

/// `text`, if it can be set into an address without leading anywhere else.
pub fn path(text: &str) -> Result<&str> {
    let is_name = |part: &str| {
        part.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
            && !part.trim_matches('.').is_empty()
    };
    if text.split('/').all(is_name) {
        Ok(text)
    } else {
        Err(Failure::lasting(format!("`{text}` is no project or commit")))
    }
}
