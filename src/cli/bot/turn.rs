//! One look at a thread: read it afresh, and make the bot's comment and labels right. Taking it twice changes nothing.

use std::io::Read;

use jiff::{SignedDuration, Timestamp};
use logdoc::bot::{Kind, Reply};

use super::failure::{Failure, Result, Trouble};
use super::forge::{Conversation, Forge, Place, Target};
use super::policy::Policy;

/// How long after an error or a kill a comment that was sent may still appear. GitHub ends a request after ten seconds.
const SETTLING: SignedDuration = SignedDuration::from_secs(15);
const HOUR: SignedDuration = SignedDuration::from_hours(1);
const MOST_ATTACHMENTS: usize = 10;
const MOST_JOBS: usize = 10;
const LARGEST_LOG: u64 = 1 << 30;

/// What the bot has done on a thread.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// The cause that it last labelled the thread for.
    pub cause: Option<String>,
    /// When it sent a comment, which may not have arrived.
    pub sent: Option<Timestamp>,
    /// Whether one did arrive.
    pub commented: bool,
}

pub trait Memory {
    /// Posts from before this time are old news.
    fn start(&self) -> Timestamp;
    fn recall(&self, place: &Place) -> Result<Option<Record>>;
    fn keep(&self, place: &Place, record: &Record) -> Result<()>;
    /// When the bot commented on other threads since `since`.
    fn comments(&self, place: &Place, since: Timestamp) -> Result<Vec<Timestamp>>;
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Commented,
    Edited,
    Labelled,
    Unchanged,
    Silent(String),
    /// Over the hourly cap, until then.
    Capped(Timestamp),
    /// A comment may be on its way, until then.
    Unsettled(Timestamp),
}

impl Outcome {
    pub fn describe(&self) -> String {
        match self {
            Self::Commented => "commented".into(),
            Self::Edited => "edited the comment".into(),
            Self::Labelled => "added a label".into(),
            Self::Unchanged => "nothing to change".into(),
            Self::Silent(why) => format!("silent, since {why}"),
            Self::Capped(_) => "no comment now, since the hourly cap is reached".into(),
            Self::Unsettled(_) => "waiting to see whether the comment arrived".into(),
        }
    }

    pub fn resume_at(&self) -> Option<Timestamp> {
        if let Self::Capped(time) | Self::Unsettled(time) = self { Some(*time) } else { None }
    }
}

pub struct Turn<'a> {
    pub policy: &'a Policy,
    pub forge: &'a dyn Forge,
    pub memory: &'a dyn Memory,
}

impl Turn<'_> {
    pub fn take(&self, target: &Target) -> Result<Outcome> {
        let commit = match target {
            Target::Thread(place) => return self.visit(place, |conversation| self.on_report(conversation)),
            Target::Commit(_) if !self.policy.ci => return Ok(Outcome::Silent("`ci` is off".into())),
            Target::Commit(commit) => commit,
        };
        let mut outcome = Outcome::Silent("it is the newest commit of no open request".into());
        for place in self.forge.requests_at(commit)? {
            outcome = self.visit(&place, |_| Ok((self.on_jobs(&place, &commit.sha)?, Reply::silence(""))))?;
            if outcome.resume_at().is_some() {
                break;
            }
        }
        Ok(outcome)
    }

    /// `replies` gives what should be said now, and what the old posts alone called for.
    fn visit(
        &self,
        place: &Place,
        replies: impl Fn(&mut Conversation) -> Result<(Reply, Reply)>,
    ) -> Result<Outcome> {
        let recalled = self.memory.recall(place)?;
        let settled = recalled.as_ref().filter(|it| !it.commented).and_then(|it| Some(it.sent? + SETTLING));
        if let Some(time) = settled.filter(|it| *it > Timestamp::now()) {
            return Ok(Outcome::Unsettled(time));
        }
        let mut conversation = self.forge.read(place)?;
        if let Some(why) = self.policy.objection(&conversation).or(conversation.why_shut()) {
            return Ok(Outcome::Silent(why.into()));
        }
        let (reply, old) = replies(&mut conversation)?;
        let mut record = recalled.clone().unwrap_or_default();
        let own = conversation.posts.iter().skip(1).find(|it| it.is_own && it.is_marked());
        record.commented |= own.is_some();
        let gist = |it: &Reply| (it.kind, it.cause.clone(), it.fingerprint.clone());
        let mut outcome = match (own, &reply.comment) {
            _ if self.policy.labels_only => None,
            (Some(own), _) => {
                // Services trim a comment, and Discourse changes the kind of its spaces.
                let is_right = own.text.split_whitespace().eq(reply.update.split_whitespace());
                let edit =
                    || self.forge.edit(&conversation, &own.id, &reply.update).map(|()| Outcome::Edited);
                Some(if is_right { Outcome::Unchanged } else { edit()? })
            }
            (None, None) => None,
            (None, Some(_)) if record.commented => {
                return Ok(Outcome::Silent("its comment was deleted".into()));
            }
            (None, Some(_)) if gist(&reply) == gist(&old) && record.sent.is_none() => {
                return Ok(Outcome::Silent("no new post changes the answer".into()));
            }
            (None, Some(text)) => Some(self.comment(&conversation, text, &mut record)?),
        };
        if let Some(capped @ Outcome::Capped(_)) = outcome {
            return Ok(capped);
        }
        // A label that a maintainer took off stays off.
        let was_told = |cause: &str| match &recalled {
            Some(record) => record.cause.as_deref() == Some(cause),
            None => {
                old.cause.as_deref() == Some(cause)
                    || own.is_some_and(|it| it.text.contains(&format!("`{cause}`")))
            }
        };
        if let Some(cause) = &reply.cause {
            let mut labels = self.policy.labels_for(cause);
            labels.retain(|it| !conversation.has_label(it) && !was_told(cause));
            if !labels.is_empty() {
                self.forge.label(&conversation, &labels)?;
                outcome = outcome.filter(|it| *it != Outcome::Unchanged).or(Some(Outcome::Labelled));
            }
            record.cause = Some(cause.clone());
        }
        if record != recalled.unwrap_or_default() {
            self.memory.keep(place, &record)?;
        }
        Ok(outcome.or(reply.why.map(Outcome::Silent)).unwrap_or(Outcome::Unchanged))
    }

    fn comment(&self, conversation: &Conversation, text: &str, record: &mut Record) -> Result<Outcome> {
        let (place, now) = (&conversation.place, Timestamp::now());
        let mut recent = self.memory.comments(place, now - HOUR)?;
        recent.sort_unstable();
        if let Some(excess) = recent.len().checked_sub(self.policy.comments_per_hour) {
            return Ok(Outcome::Capped(*recent.get(excess).unwrap_or(&now) + HOUR));
        }
        record.sent = Some(now);
        self.memory.keep(place, record)?;
        let result = self.forge.comment(conversation, text);
        let may_have_arrived = result.as_ref().err().is_none_or(|it| it.trouble == Trouble::Passing);
        (record.sent, record.commented) = (may_have_arrived.then(Timestamp::now), result.is_ok());
        self.memory.keep(place, record)?;
        result.map(|()| Outcome::Commented)
    }

    fn on_report(&self, conversation: &mut Conversation) -> Result<(Reply, Reply)> {
        fetch_attachments(self.policy, self.forge, conversation)?;
        Ok((
            self.policy.reply(conversation, Timestamp::MAX),
            self.policy.reply(conversation, self.memory.start()),
        ))
    }

    /// Jobs run on different machines, so each log is read alone.
    fn on_jobs(&self, place: &Place, sha: &str) -> Result<Reply> {
        let mut reply = Reply::silence("no job has failed");
        for job in self.forge.failed_jobs(place, sha)?.iter().take(MOST_JOBS) {
            let Some(log) = self.forge.client().download(job)? else { continue };
            let read = self.policy.responder.reply_to_job(&job.name, log.take(LARGEST_LOG));
            reply = read.map_err(|error| Failure::passing(format!("the log of {}: {error}", job.name)))?;
            if reply.kind != Kind::Silence {
                break;
            }
        }
        Ok(reply)
    }
}

/// Downloads what the thread's author attached.
pub fn fetch_attachments(policy: &Policy, forge: &dyn Forge, conversation: &mut Conversation) -> Result<()> {
    let author = conversation.posts.first().map(|it| it.author.clone());
    let mut seen = Vec::new();
    for post in
        conversation.posts.iter_mut().filter(|it| Some(&it.author) == author.as_ref() && !it.is_marked())
    {
        for file in post.attachments.iter().filter(|it| may_be_text(&it.name)) {
            if seen.len() == MOST_ATTACHMENTS || seen.contains(&file.url) || policy.attachment_bytes == 0 {
                continue;
            }
            seen.push(file.url.clone());
            let Some(body) = forge.client().download(file)? else { continue };
            let mut content = Vec::new();
            let read = body.take(policy.attachment_bytes).read_to_end(&mut content);
            read.map_err(|error| Failure::passing(format!("the attachment {}: {error}", file.name)))?;
            post.files.push((file.name.clone(), content));
        }
    }
    Ok(())
}

/// The content decides in the end. This only saves fetching what the name gives away.
fn may_be_text(name: &str) -> bool {
    let ending = name.rsplit_once('.').map_or(String::new(), |(_, it)| it.to_lowercase());
    let binary = "png jpg jpeg gif webp bmp svg mp4 mov webm pdf docx xlsx zip gz tgz xz zst bz2 7z tar";
    // Source code holds the wording of errors that never happened.
    let source = "py c cc cpp cu h sh js rs patch diff";
    !binary.split(' ').chain(source.split(' ')).any(|it| it == ending)
}
