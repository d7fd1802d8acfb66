//! What a report says and in which order, before any format lays it out. Its strings are not yet escaped.

mod advice;
mod circumstances;
mod incident;

use super::inert::{inert, opens_command};
use super::{Evidence, Incident, Report, Verdict};

pub use advice::{fix, fixes};
pub use circumstances::environment;
pub use incident::hedged;

/// A report in parts. `answer` is never empty.
pub struct Outline {
    pub answer: Finding,
    /// The run, the environment and the notes.
    pub circumstances: Vec<Block>,
    pub warnings: Vec<Block>,
    pub harmless: Vec<Block>,
}

/// An incident, or the verdict where there is none.
pub struct Finding {
    pub heading: Heading,
    pub body: Vec<Block>,
    /// The rival causes, and those ruled out.
    pub alternatives: Vec<Block>,
}

pub struct Heading {
    pub tone: Tone,
    pub mark: &'static str,
    pub title: String,
    /// The cause's id and confidence.
    pub cause: Option<(String, String)>,
}

#[derive(Clone, Copy)]
pub enum Tone {
    Bad,
    Doubt,
    Good,
}

pub enum Block {
    Paragraph(String),
    /// The most telling line first.
    Evidence(Vec<Quote>),
    /// Items under one label. With no items, nothing is written.
    Row(&'static str, Vec<Item>),
    /// A pause, for a format that has no other way to group rows.
    Gap,
}

pub enum Item {
    Text(String),
    /// Of less weight than what it follows.
    Aside(String),
    Caution(String),
    /// A path, a name or a statement, which is not prose.
    Source(String),
    /// Short facts, none of which should be split.
    Facts(Vec<String>),
    /// To be run in order. Each is inert as it stands, so that it can be shown exactly.
    Commands(Vec<String>),
}

pub struct Quote {
    pub file: Option<String>,
    pub line: u64,
    pub text: String,
    pub note: String,
}

impl Outline {
    pub fn of(report: &Report) -> Self {
        let warnings = report.warnings.iter().flat_map(|it| {
            [
                Block::Gap,
                Block::list("Warning", [format!("{} ({})", it.summary, it.id)]),
                Block::evidence(&it.evidence),
            ]
        });
        Self {
            answer: report.incidents.first().map_or_else(|| Finding::verdict(report), Finding::full),
            circumstances: circumstances::of(report),
            warnings: warnings.collect(),
            harmless: vec![circumstances::harmless(&report.harmless)],
        }
    }
}

impl Finding {
    pub fn full(incident: &Incident) -> Self {
        incident::full(incident)
    }

    /// For an incident after the primary one, where room is short.
    pub fn brief(incident: &Incident) -> Self {
        incident::brief(incident)
    }

    fn verdict(report: &Report) -> Self {
        let (tone, mark, title) = match report.verdict {
            Verdict::Warning if report.warnings.is_empty() => {
                (Tone::Doubt, "!", "The tests passed, but not at the first try")
            }
            Verdict::Warning => (Tone::Doubt, "!", "Nothing has failed, but the set-up has a problem"),
            Verdict::Healthy => (Tone::Good, "✓", "No failure found"),
            Verdict::Failure | Verdict::Unknown => (Tone::Doubt, "?", "No diagnosis"),
        };
        let heading = Heading { tone, mark, title: title.into(), cause: None };
        Self { heading, body: vec![Block::Gap], alternatives: Vec::new() }
    }
}

impl Block {
    pub fn list(label: &'static str, texts: impl IntoIterator<Item = String>) -> Self {
        Self::Row(label, texts.into_iter().map(Item::Text).collect())
    }

    pub fn evidence<'a>(evidence: impl IntoIterator<Item = &'a Evidence>) -> Self {
        let quote = |it: &Evidence| Quote {
            file: it.file.clone(),
            line: it.line,
            text: it.text.clone(),
            note: if it.supports { it.note.clone() } else { format!("against: {}", it.note) },
        };
        Self::Evidence(evidence.into_iter().map(quote).collect())
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Paragraph(text) => text.is_empty(),
            Self::Evidence(quotes) => quotes.is_empty(),
            Self::Row(_, items) => items.is_empty(),
            Self::Gap => true,
        }
    }
}

impl Item {
    /// Defusing a command would change what it does, so one that needs it is not shown.
    fn commands(commands: &[String]) -> Option<Self> {
        if commands.iter().any(|it| inert(it) != *it || opens_command(it)) {
            return Some(Self::Aside("The command cannot be shown safely; --format json has it.".into()));
        }
        (!commands.is_empty()).then(|| Self::Commands(commands.to_vec()))
    }

    pub fn command(command: &String) -> Option<Self> {
        Self::commands(std::slice::from_ref(command))
    }
}

/// Neighbouring quotes from one input, with its name where there are several.
pub fn by_file(quotes: &[Quote]) -> impl Iterator<Item = (Option<&str>, &[Quote])> {
    quotes.chunk_by(|a, b| a.file == b.file).map(|quotes| (quotes[0].file.as_deref(), quotes))
}

/// `12`, or `crash.log:12`.
fn place(file: Option<&String>, line: u64) -> String {
    file.map_or(line.to_string(), |file| format!("{file}:{line}"))
}

/// `0, 1 and 3`, or the first few and how many more.
pub fn listed(items: &[impl ToString], most: usize) -> String {
    let mut words: Vec<_> = items.iter().take(most).map(ToString::to_string).collect();
    words.extend(items.len().checked_sub(most).filter(|more| *more > 0).map(|more| format!("{more} more")));
    match words.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
        None => String::new(),
    }
}
