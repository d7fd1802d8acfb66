//! A project's rules of conduct: which threads the bot may answer, with what, and under which labels.

use std::collections::BTreeMap;

use jiff::Timestamp;
use logdoc::bot::{Reply, Responder, Thread};
use logdoc::rules::Rules;

use super::config::Config;
use super::forge::{Conversation, Post};
use crate::cli::rule_folders;

pub struct Policy {
    pub rules: Rules,
    pub responder: Responder,
    pub comments_per_hour: usize,
    pub labels_only: bool,
    pub ci: bool,
    pub attachment_bytes: u64,
    opt_out_label: String,
    ignore_authors: Vec<String>,
    /// By a cause's id, or by its start and a star.
    labels: BTreeMap<String, String>,
}

impl Policy {
    pub fn new(config: &Config) -> Result<Self, String> {
        let rules = rule_folders::load(&config.rules)?;
        let mut responder = Responder::with_rules(&rules);
        if let Some(threshold) = config.threshold {
            responder.set_threshold(threshold).map_err(|error| error.to_string())?;
        }
        for pin in &config.pins {
            responder.pin(pin).map_err(|error| format!("pins: {error}"))?;
        }
        for it in &config.known_issue {
            responder
                .know(&it.fingerprint, &it.url, &it.note)
                .map_err(|error| format!("known_issue: {error}"))?;
        }
        if !config.opt_out_label.is_empty() {
            responder.name_opt_out(&config.opt_out_label);
        }
        if let Some(pattern) =
            config.labels.keys().find(|pattern| !rules.cause_ids().any(|id| fits(pattern, id)))
        {
            return Err(format!(
                "labels: `{pattern}` is neither a cause's id nor a family such as `memory.*`; `logdoc explain causes` lists them"
            ));
        }
        if config.labels_only && config.labels.is_empty() {
            return Err("labels_only needs a [labels] table, or the bot would do nothing".into());
        }
        Ok(Self {
            rules,
            responder,
            comments_per_hour: config.comments_per_hour,
            labels_only: config.labels_only,
            ci: config.ci,
            attachment_bytes: config.attachment_bytes,
            opt_out_label: config.opt_out_label.clone(),
            ignore_authors: config.ignore_authors.clone(),
            labels: config.labels.clone(),
        })
    }

    /// Why the bot must leave a thread alone, whether it is open or not.
    pub fn objection(&self, conversation: &Conversation) -> Option<&'static str> {
        if conversation.has_label(&self.opt_out_label) {
            Some("it has the opt-out label")
        } else if conversation.posts.first().is_some_and(|it| self.is_ignored(it)) {
            Some("a bot or an ignored author opened it")
        } else {
            conversation.off_limits
        }
    }

    pub fn is_ignored(&self, post: &Post) -> bool {
        post.is_by_a_bot() || self.ignore_authors.iter().any(|it| it.eq_ignore_ascii_case(&post.name))
    }

    /// The reply to the posts that were written before `end`.
    pub fn reply(&self, conversation: &Conversation, end: Timestamp) -> Reply {
        let Some(first) = conversation.posts.first().filter(|it| it.created < end) else {
            return Reply::silence("it has no post");
        };
        let mut thread = Thread::new(&first.author, &conversation.title);
        thread.set_url(&conversation.url);
        for post in conversation.posts.iter().filter(|it| it.created < end) {
            // A maintainer who runs the bot under their own account may be the author too.
            let author = if post.is_marked() { "" } else { &post.author };
            thread.post(author, &post.text);
            post.files.iter().for_each(|(name, content)| thread.attach(author, name, content));
        }
        self.responder.reply(&thread)
    }

    pub fn labels_for(&self, cause: &str) -> Vec<&str> {
        let mut labels: Vec<_> =
            self.labels.iter().filter(|(it, _)| fits(it, cause)).map(|(_, it)| it.as_str()).collect();
        labels.sort_unstable();
        labels.dedup();
        labels
    }
}

fn fits(pattern: &str, id: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == id, |start| id.starts_with(start))
}
