//! A discussion, reduced to what its author says of their own machine.

use std::collections::HashSet;

use super::intent::{is_a_proposal, is_talk};
use super::own_words::{gist, own_words};
use crate::input::is_plain_text;
use crate::redact::masked_text;
use crate::report::Incident;

pub const FIRST_POST: &str = "first post";
const FOLLOW_UP: &str = "follow-up";
const TITLE: &str = "title";

/// A bug report and its replies, in order. Only its author's words are diagnosed.
#[derive(Clone, Debug)]
pub struct Thread {
    author: String,
    title: String,
    url: Option<String>,
    /// The author's posts and attachments, each with the name that a comment calls it by.
    texts: Vec<(String, Vec<u8>)>,
    posts: usize,
    /// The gist of each line that somebody else wrote first, and of each that the author did.
    theirs: HashSet<String>,
    own: HashSet<String>,
}

impl Thread {
    /// A thread with no post yet. `author` is any text that tells people apart.
    pub fn new(author: &str, title: &str) -> Self {
        let (url, texts, posts, theirs, own) = Default::default();
        Self { author: author.into(), title: title.into(), url, texts, posts, theirs, own }
    }

    /// Gives its address, so that a known issue is not pointed to itself.
    pub fn set_url(&mut self, url: &str) {
        self.url = Some(url.into());
    }

    /// Adds the next post, as Markdown. Add everyone's, the bot's too, so that quotations can be told.
    pub fn post(&mut self, author: &str, text: &str) {
        let lines = text.lines().map(gist).filter(|it| !it.is_empty());
        if author != self.author {
            self.theirs.extend(lines.filter(|it| !self.own.contains(it)));
            return;
        }
        self.own.extend(lines);
        let name = if self.posts == 0 { FIRST_POST.into() } else { format!("{FOLLOW_UP} {}", self.posts) };
        self.texts.push((name, own_words(text, &self.author, &self.theirs).into_bytes()));
        self.posts += 1;
    }

    /// Adds a file that `author` attached. Anything but plain text is passed over.
    pub fn attach(&mut self, author: &str, name: &str, content: &[u8]) {
        if author == self.author && is_plain_text(content) {
            self.texts.push((masked_text(name.into()), content.to_vec()));
        }
    }

    /// The title comes last: it retells an error that a post shows whole.
    pub(super) fn texts(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let texts = self.texts.iter().map(|(name, text)| (name.as_str(), text.as_slice()));
        // A post that is a compressed file in disguise would be unpacked without limit.
        texts
            .chain([(TITLE, self.title.as_bytes())])
            .filter(|(_, text)| !text.trim_ascii().is_empty() && is_plain_text(text))
    }

    pub(super) fn is_a_proposal(&self) -> bool {
        is_a_proposal(&self.title)
    }

    fn source(&self, incident: &Incident) -> Option<(&str, &[u8])> {
        self.texts().find(|(name, _)| incident.file.as_deref().is_none_or(|it| it == *name))
    }

    /// Whether the error is in the title alone, as where the post is a screenshot.
    pub(super) fn only_names(&self, incident: &Incident) -> bool {
        self.source(incident).is_some_and(|(name, _)| name == TITLE)
    }

    /// Whether the error's line is a sentence about what might happen.
    pub(super) fn only_muses_on(&self, incident: &Incident) -> bool {
        self.source(incident).is_some_and(|(name, text)| {
            (name == FIRST_POST || name.starts_with(FOLLOW_UP))
                && is_talk(&String::from_utf8_lossy(text), incident.line)
        })
    }

    /// Whether the author has shown that they do not have the program that `command` runs.
    pub(super) fn lacks(&self, command: &str) -> bool {
        let program = command.trim_start_matches("sudo ").split(' ').next().unwrap_or(command);
        let says_so = |line: &str| {
            line.split(|c: char| " :'\"`".contains(c)).any(|word| word == program)
                && ["not found", "not recognized"].iter().any(|it| line.contains(it))
        };
        self.texts.iter().any(|(_, text)| String::from_utf8_lossy(text).lines().any(says_so))
    }

    pub(super) fn is_at(&self, url: &str) -> bool {
        let page = |url: &str| url.split('#').next().unwrap_or(url).trim_end_matches('/').to_lowercase();
        self.url.as_deref().is_some_and(|own| page(own) == page(url))
    }
}
