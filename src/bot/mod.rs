//! What a first responder should say on a bug report, if anything. It only decides and writes; `logdoc bot` and
//! `logdoc serve` do the fetching and posting.
//!
//! ```
//! use logdoc::bot::{Kind, Responder, Thread};
//!
//! let mut thread = Thread::new("reporter", "Training crashes");
//! thread.post("reporter", "RuntimeError: CUDA error: no kernel image is available for execution on the device");
//! let responder = Responder::default();
//! assert_eq!(responder.reply(&thread).kind, Kind::Question);
//!
//! thread.post("passer-by", "Me too, on a Tesla K40c.");
//! thread.post("reporter", "It is an RTX 5090, with torch==2.4.0+cu121.");
//! assert_eq!(responder.reply(&thread).cause.as_deref(), Some("arch.gpu-too-new"));
//! ```

mod comment;
mod intent;
mod judgement;
mod own_words;
mod thread;

use std::collections::BTreeMap;
use std::io::{self, Read};

use serde::Serialize;

use crate::compat::Pin;
use crate::report::Report;
use crate::rules::Rules;
use crate::{Analyzer, InvalidValue};
use comment::{Comment, KnownIssue};
use judgement::{Judgement, judge};
pub use thread::Thread;

/// How every comment starts. It is invisible once rendered.
pub const MARK: &str = "<!-- logdoc -->";
/// With this, a comment still fits on every service.
const LONGEST_NOTE: usize = 2000;

/// A project's way of answering.
#[derive(Clone, Debug)]
pub struct Responder {
    rules: Rules,
    threshold: f64,
    pins: Vec<Pin>,
    known: BTreeMap<String, KnownIssue>,
    opt_out_label: Option<String>,
}

/// What to say.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reply {
    /// Which kind of thing.
    #[serde(rename = "reply")]
    pub kind: Kind,
    /// The cause's id, where the comment gives a diagnosis.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// That of the failure, where there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// Markdown that starts with [`MARK`], in which no echoed text can mention, link or act. Absent for silence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// The reason for silence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    /// What an earlier comment should become. For silence it gives the best guess, or takes that comment back.
    #[serde(skip)]
    pub update: String,
}

/// The kinds of reply, the most useful first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// The failure is one that the project tracks. The comment may give its diagnosis too.
    KnownIssue,
    /// The cause, its evidence and its fix.
    Diagnosis,
    /// A request for the one fact that would settle it.
    Question,
    /// Nothing worth a notification.
    Silence,
}

impl Reply {
    /// Silence, for a reason.
    pub fn silence(why: &str) -> Self {
        Self {
            update: comment::withdrawal(),
            kind: Kind::Silence,
            cause: None,
            fingerprint: None,
            comment: None,
            why: Some(why.into()),
        }
    }
}

impl Default for Responder {
    fn default() -> Self {
        Self::with_rules(&Rules::default())
    }
}

impl Responder {
    /// A responder that knows a project's own rules.
    pub fn with_rules(rules: &Rules) -> Self {
        let (pins, known, opt_out_label) = Default::default();
        Self { rules: rules.clone(), threshold: 0.8, pins, known, opt_out_label }
    }

    /// Sets the least confidence for a diagnosis, which is 0.8 at first.
    ///
    /// # Errors
    /// Unless it lies between 0 and 1.
    pub fn set_threshold(&mut self, threshold: f64) -> Result<(), InvalidValue> {
        if !(0.0..=1.0).contains(&threshold) {
            return Err(invalid(format!("a threshold lies between 0 and 1, which {threshold} does not")));
        }
        self.threshold = threshold;
        Ok(())
    }

    /// Keeps every fix within a requirement of the project, such as `numpy<2` or `python>=3.10`.
    ///
    /// # Errors
    /// Where `requirement` is not one, or no version can meet it.
    pub fn pin(&mut self, requirement: &str) -> Result<(), InvalidValue> {
        Pin::add(&mut self.pins, requirement).map_err(invalid)
    }

    /// Points the failure with this fingerprint to `url`. `note` is the project's own Markdown, and is not escaped.
    ///
    /// # Errors
    /// Where the fingerprint or the address is not one, the fingerprint was given before, or the note is too long.
    pub fn know(&mut self, fingerprint: &str, url: &str, note: &str) -> Result<(), InvalidValue> {
        let is_address = ["https://", "http://"].iter().any(|it| url.starts_with(it))
            && !url.contains(|c: char| c.is_whitespace() || c.is_control() || "<>".contains(c));
        if fingerprint.len() != 16 || !fingerprint.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f')) {
            return Err(invalid(format!(
                "`{fingerprint}` is not a fingerprint, which has 16 hexadecimal digits"
            )));
        } else if !is_address {
            return Err(invalid(format!("`{url}` is not a web address")));
        } else if note.len() + url.len() > LONGEST_NOTE {
            return Err(invalid(format!("the note on {fingerprint} is over {LONGEST_NOTE} bytes long")));
        } else if self.known.contains_key(fingerprint) {
            return Err(invalid(format!("the fingerprint {fingerprint} is given twice")));
        }
        self.known.insert(fingerprint.into(), KnownIssue { url: url.into(), note: note.into() });
        Ok(())
    }

    /// Has each comment say that this label turns the bot off.
    pub fn name_opt_out(&mut self, label: &str) {
        self.opt_out_label = Some(label.into());
    }

    /// The reply to a bug report.
    pub fn reply(&self, thread: &Thread) -> Reply {
        if thread.is_a_proposal() {
            return Reply::silence("its title asks for a change, and reports no failure");
        }
        let mut analyzer = self.analyzer();
        for (name, text) in thread.texts() {
            analyzer.read(name, text).expect("reading a slice cannot fail");
        }
        let mut report = analyzer.finish();
        report.incidents.retain(|it| !thread.only_muses_on(it));
        self.answer(&report, Subject::Thread(thread))
    }

    /// The reply to the log of a failed CI job. It asks no question, since nobody is at that machine.
    ///
    /// # Errors
    /// Those of `log`.
    pub fn reply_to_job(&self, name: &str, log: impl Read) -> io::Result<Reply> {
        let mut analyzer = self.analyzer();
        analyzer.read(name, log)?;
        Ok(self.answer(&analyzer.finish(), Subject::Job(name)))
    }

    fn analyzer(&self) -> Analyzer {
        let mut analyzer = Analyzer::with_rules(&self.rules, 1);
        analyzer.keep_within(&self.pins);
        analyzer
    }

    fn answer(&self, report: &Report, subject: Subject) -> Reply {
        let Some(incident) = report.incidents.first() else { return Reply::silence("it shows no failure") };
        let knowledge = self.rules.knowledge();
        let is_elsewhere = |known: &&KnownIssue| match subject {
            Subject::Thread(thread) => !thread.is_at(&known.url),
            Subject::Job(_) => true,
        };
        let known = report
            .incidents
            .iter()
            .find_map(|it| Some((it, self.known.get(&it.fingerprint).filter(is_elsewhere)?)));
        let mut comment = Comment::new(knowledge, subject);
        let mut reply = Reply { fingerprint: Some(incident.fingerprint.clone()), ..Reply::silence("") };
        if let Some((incident, known)) = known {
            comment.known_issue(incident, known);
            reply.kind = Kind::KnownIssue;
        }
        let can_ask = |command: &str| match subject {
            Subject::Thread(thread) => !thread.only_names(incident) && !thread.lacks(command),
            Subject::Job(_) => false,
        };
        match judge(knowledge, incident, self.threshold, can_ask) {
            Judgement::Tell(cause) => {
                comment.diagnosis(incident, &self.pins);
                (reply.kind, reply.cause) = (reply.kind.min(Kind::Diagnosis), Some(cause.id.clone()));
            }
            _ if known.is_some() => {}
            Judgement::Ask(question) => {
                comment.question(incident, question);
                reply.kind = Kind::Question;
            }
            Judgement::Doubt => comment.guess(incident),
            Judgement::Refrain(why) => return Reply { why: Some(why.into()), ..reply },
        }
        let (update, speaks) =
            (comment.signed(incident, self.opt_out_label.as_deref()), reply.kind != Kind::Silence);
        let why = (!speaks).then(|| "the cause is uncertain, and no one fact would settle it".into());
        Reply { comment: speaks.then(|| update.clone()), update, why, ..reply }
    }
}

#[derive(Clone, Copy)]
enum Subject<'a> {
    Thread(&'a Thread),
    /// A CI job, by its name.
    Job(&'a str),
}

fn invalid(message: String) -> InvalidValue {
    InvalidValue::new(message, Vec::new())
}
