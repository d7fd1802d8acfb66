//! What a webhook's payload says.

use jiff::Timestamp;

use super::discourse::ALL;
use super::model::path;
use super::{Commit, Conversation, Post, Target};
use crate::cli::bot::config::Site;
use crate::cli::bot::failure::Result;
use crate::cli::bot::policy::Policy;

/// An event, or why it needs no work.
pub type Parsed = std::result::Result<Event, &'static str>;

pub const OTHER_EVENT: Parsed = Err("the bot does not answer this kind of event");

pub struct Event {
    pub target: Target,
    /// The thread, as far as the payload shows it from its start.
    pub seen: Option<Conversation>,
    /// The post that the event is about.
    pub post: Option<Post>,
}

impl Event {
    /// An event about the opening post, or else about `reply`, which joins the thread unless it `is_gone`.
    pub fn of_thread(mut seen: Conversation, reply: Option<Post>, is_gone: bool) -> Result<Parsed> {
        // A dry run needs no project, so a payload may lack one.
        if !seen.place.project.is_empty() {
            path(&seen.place.project)?;
        }
        let post = reply.clone().or_else(|| seen.posts.first().cloned());
        seen.posts.extend(reply.filter(|_| !is_gone));
        Ok(Ok(Self { target: Target::Thread(seen.place.clone()), seen: Some(seen), post }))
    }

    pub fn of_commit(project: &str, sha: &str, request: Option<u64>) -> Result<Parsed> {
        let commit = Commit { project: path(project)?.into(), sha: path(sha)?.into(), request };
        Ok(Ok(Self { target: Target::Commit(commit), seen: None, post: None }))
    }

    /// Turns away what needs no call to the service to be turned away.
    pub fn admitted(self, policy: &Policy, site: &Site) -> Parsed {
        let is_it = |project: &String| project == ALL || project.eq_ignore_ascii_case(self.target.project());
        if !site.projects.is_empty() && !site.projects.iter().any(is_it) {
            Err("it is in none of the configured projects")
        } else if self.post.as_ref().is_some_and(|it| policy.is_ignored(it)) {
            Err("a bot or an ignored author wrote it")
        } else if matches!(self.target, Target::Commit(_)) && !policy.ci {
            Err("`ci` is off")
        } else {
            Ok(self)
        }
    }

    /// When its post was written.
    pub fn written(&self) -> Timestamp {
        self.post.as_ref().map(|it| it.created).unwrap_or_default()
    }

    /// The comment that the thread should carry, as far as the payload tells, or why there is none.
    pub fn preview(&self, policy: &Policy) -> std::result::Result<String, String> {
        let seen = self.seen.as_ref().ok_or(match self.target {
            Target::Thread(_) => "the payload does not hold the thread's first post",
            Target::Commit(_) => "the payload does not hold the job's log",
        })?;
        if let Some(why) = policy.objection(seen).or(seen.why_shut()) {
            return Err(why.into());
        }
        let reply = policy.reply(seen, Timestamp::MAX);
        let labels = || reply.cause.as_ref().map_or(Vec::new(), |it| policy.labels_for(it)).join(", ");
        match reply.comment.clone() {
            Some(_) if policy.labels_only => {
                Err(format!("`labels_only` is on; the labels would be [{}]", labels()))
            }
            comment => comment.ok_or_else(|| reply.why.clone().unwrap_or_default()),
        }
    }
}
