//! The wording of a comment. It names no cause by its id but the one that it gives as the diagnosis.

use super::thread::FIRST_POST;
use super::{MARK, Subject};
use crate::compat::Pin;
use crate::knowledge::Knowledge;
use crate::redact::masked_text;
use crate::report::markdown::{Post, code, heading, pieces, prose};
use crate::report::outline::{Block, Finding, Item, Quote, fix, listed};
use crate::report::{Environment, Incident, Question};

pub const SIGNATURE: &str = "I am logdoc, a bot that reads logs, and I can be wrong.";
/// A suspect this likely is named in a question.
const SUSPECTED: f64 = 0.1;
const MOST_RULED_OUT: usize = 3;
/// How a question ends where it is put to someone who holds the log.
const FOR_THE_LOG: &str = "Add what this prints to the log.";

#[derive(Clone, Debug)]
pub struct KnownIssue {
    pub url: String,
    pub note: String,
}

pub struct Comment<'a> {
    knowledge: &'a Knowledge,
    subject: Subject<'a>,
    post: Post,
}

impl<'a> Comment<'a> {
    pub fn new(knowledge: &'a Knowledge, subject: Subject<'a>) -> Self {
        let mut post = Post::default();
        if let Subject::Job(name) = subject {
            post.open("the job", vec![format!("The job {} failed.", code(&masked_text(name.into())))]);
        }
        Self { knowledge, subject, post }
    }

    pub fn known_issue(&mut self, incident: &Incident, known: &KnownIssue) {
        let pointer = format!("This failure matches <{}>. {}", known.url, known.note);
        let opening = vec!["### A known issue".into(), pointer.trim_end().into()];
        self.post.open("the known issue", [opening, written(vec![error(incident)])].concat());
    }

    pub fn diagnosis(&mut self, incident: &Incident, pins: &[Pin]) {
        let mut incident = incident.clone();
        incident.questions.iter_mut().for_each(|it| it.why = for_a_thread(it));
        if matches!(self.subject, Subject::Job(_)) {
            incident.questions.clear();
        }
        // `<stdin>:1` tells nobody where to look.
        incident.location.take_if(|it| it.file.starts_with('<') && it.statement.is_none());
        let Finding { heading: title, mut body, .. } = Finding::full(&incident);
        body.push(Block::list("Note", outside(pins, &incident.environment)));
        self.post.open("the answer", [vec![heading("###", &title)], written(body)].concat());
        let ruled_out = incident.ruled_out.iter().take(MOST_RULED_OUT).filter_map(|it| {
            let title = self.knowledge.cause(&it.id)?.summary.last()?.fill(|_| None)?;
            Some(format!("- {}", prose(&format!("{title}: {}", it.why))))
        });
        self.post.folded("Ruled out", "what was ruled out", ruled_out.collect());
    }

    pub fn question(&mut self, incident: &Incident, question: &Question) {
        let asked = [Some(Item::Text(for_a_thread(question))), Item::command(&question.command)];
        let body = vec![
            error(incident),
            Block::Row("Please tell", asked.into_iter().flatten().collect()),
            suspects(incident),
        ];
        self.post.open("the question", [vec!["### One fact would help".into()], written(body)].concat());
    }

    /// For someone who has answered a question, and deserves more than silence.
    pub fn guess(&mut self, incident: &Incident) {
        let first_fix = incident.causes.first().and_then(|it| it.fixes.first());
        let mut body = vec![error(incident), suspects(incident)];
        body.extend(first_fix.map(|it| fix("Worth trying", it)));
        self.post.open("the guess", [vec!["### No firm answer".into()], written(body)].concat());
    }

    pub fn signed(self, incident: &Incident, opt_out_label: Option<&str>) -> String {
        let updates = match self.subject {
            Subject::Thread(_) => "I update this comment as the author adds facts.",
            Subject::Job(_) => "I update this comment after each run.",
        };
        let opt_out =
            opt_out_label.map_or(String::new(), |it| format!(" The label {} turns me off.", code(it)));
        let fingerprint = code(&incident.fingerprint);
        format!(
            "{MARK}\n{}\n<sub>{SIGNATURE} {updates}{opt_out} Fingerprint {fingerprint}.</sub>\n",
            self.post.finish()
        )
    }
}

pub fn withdrawal() -> String {
    format!(
        "{MARK}\n<sub>{SIGNATURE} Things have changed since I commented here, and I have nothing to add now.</sub>\n"
    )
}

fn suspects(incident: &Incident) -> Block {
    let likely = incident.causes.iter().filter(|it| it.confidence >= SUSPECTED);
    Block::list("Suspects", likely.map(|it| format!("{} ({:.0}%)", it.title, it.confidence * 100.0)))
}

/// Lines of the first post need no heading where nothing else is quoted.
fn written(mut blocks: Vec<Block>) -> Vec<String> {
    for block in &mut blocks {
        // In a bug report the line is more often the project's than the reader's.
        if let Block::Row(label @ "Your line", _) = block {
            *label = "Raised at";
        }
        if let Block::Evidence(quotes) = block
            && quotes.iter().all(|it| it.file.as_deref() == Some(FIRST_POST))
        {
            quotes.iter_mut().for_each(|it| it.file = None);
        }
    }
    pieces(&blocks)
}

fn error(incident: &Incident) -> Block {
    let (file, text) = (incident.file.clone(), incident.message.clone());
    Block::Evidence(vec![Quote { file, line: incident.line, text, note: String::new() }])
}

fn for_a_thread(question: &Question) -> String {
    format!("{} Reply with what this prints, as text.", question.why.trim_end_matches(FOR_THE_LOG).trim_end())
}

fn outside(pins: &[Pin], environment: &Environment) -> Option<String> {
    let broken = pins.iter().filter_map(|pin| {
        let installed = environment.packages.get(&pin.name).map(|it| &it.version);
        let version = if pin.is_python() { environment.python.as_ref() } else { installed }?;
        pin.excludes_all_of(&version.parse().ok()?).then(|| format!("`{pin}` (this is {version})"))
    });
    let broken: Vec<_> = broken.collect();
    (!broken.is_empty()).then(|| format!("The project needs {}.", listed(&broken, MOST_RULED_OUT)))
}
