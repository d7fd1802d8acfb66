//! The Markdown report, for a comment on a forge or a job's summary.

mod inline;

use inline::{backticks, bounded};
pub use inline::{code, prose};

use super::Report;
use super::inert::opens_command;
use super::outline::{Block, Finding, Heading, Item, Outline, Quote, by_file, listed};

/// A post on Discourse may have 32,000 characters, and the forges allow more. Counting bytes is on the safe
/// side of every way to count characters, and the rest is kept for the sentence on what was left out.
const MOST_BYTES: usize = 31_000;

impl Report {
    /// The report as Markdown of under 32,000 characters, in which nothing from the log can mention, link or act.
    pub fn to_markdown(&self) -> String {
        let (mut post, outline) = (Post::default(), Outline::of(self));
        let others = self.incidents.iter().skip(1).map(Finding::brief);
        let others = others.flat_map(|it| [vec![heading("####", &it.heading)], pieces(&it.body)].concat());
        let answer = [vec![heading("###", &outline.answer.heading)], pieces(&outline.answer.body)].concat();
        post.open("the answer", answer);
        post.open("the run and notes", pieces(&outline.circumstances));
        if self.incidents.is_empty() {
            post.open("the warnings", pieces(&outline.warnings));
        } else {
            post.folded("Other causes considered", "the other causes", pieces(&outline.answer.alternatives));
            let more = self.incidents.len() - 1;
            post.folded(&format!("Other failures ({more})"), "the other failures", others.collect());
            let summary = format!("Warnings ({})", self.warnings.len());
            post.folded(&summary, "the warnings", pieces(&outline.warnings));
        }
        let summary = format!("Harmless lines ({})", self.harmless.len());
        post.folded(&summary, "the harmless lines", pieces(&outline.harmless));
        post.finish()
    }
}

#[derive(Default)]
pub struct Post {
    text: String,
    left_out: Vec<String>,
}

impl Post {
    pub fn open(&mut self, name: &str, pieces: Vec<String>) {
        self.add(name, "", pieces, "");
    }

    /// `summary` is written as raw HTML, so it must hold nothing from the log.
    pub fn folded(&mut self, summary: &str, name: &str, pieces: Vec<String>) {
        self.add(name, &format!("<details>\n<summary>{summary}</summary>\n\n"), pieces, "</details>\n\n");
    }

    /// Adds pieces up to the first that does not fit, so that no fence or span is ever cut.
    fn add(&mut self, name: &str, before: &str, pieces: Vec<String>, after: &str) {
        let mut size = self.text.len() + before.len() + after.len();
        let fits = |piece: &&String| {
            size += piece.len() + 2;
            size <= MOST_BYTES
        };
        let kept = pieces.iter().take_while(fits).count();
        if kept > 0 {
            self.text += &format!("{before}{}\n\n{after}", pieces[..kept].join("\n\n"));
        }
        if kept < pieces.len() {
            self.left_out.push(if kept > 0 { format!("the rest of {name}") } else { name.into() });
        }
    }

    pub fn finish(mut self) -> String {
        if !self.left_out.is_empty() {
            let parts = listed(&self.left_out, usize::MAX);
            self.text += &format!("Left out for length: {parts}. `--format json` has everything.");
        }
        self.text.trim_end().to_string() + "\n"
    }
}

pub fn heading(level: &str, heading: &Heading) -> String {
    let cause = heading.cause.as_ref();
    let remark =
        cause.map_or(String::new(), |(id, percent)| format!("\n\n{} · {percent} confidence", code(id)));
    format!("{level} {} {}{remark}", heading.mark, prose(&heading.title))
}

/// Whole blocks of Markdown, after any of which a post may end.
pub fn pieces(blocks: &[Block]) -> Vec<String> {
    let written = |block: &Block| match block {
        Block::Paragraph(text) => vec![prose(text)],
        Block::Evidence(quotes) => by_file(quotes).map(|(file, quotes)| evidence(file, quotes)).collect(),
        Block::Row(label, items) => row(label, items),
        Block::Gap => Vec::new(),
    };
    blocks.iter().filter(|it| !it.is_empty()).flat_map(written).collect()
}

fn row(label: &str, items: &[Item]) -> Vec<String> {
    let is_list = items.len() > 1 && items.iter().all(|it| matches!(it, Item::Text(_)));
    let bullet = if is_list { "- " } else { "" };
    let written = |item: &Item| match item {
        Item::Text(text) | Item::Aside(text) => format!("{bullet}{}", prose(text)),
        Item::Caution(text) => format!("⚠ {}", prose(text)),
        Item::Source(text) => fence("text", &[bounded(text)]),
        Item::Facts(facts) => prose(&facts.join(" · ")),
        Item::Commands(commands) => fence("sh", commands),
    };
    let mut pieces: Vec<_> = items.iter().map(written).collect();
    let is_block = is_list || matches!(items[0], Item::Source(_) | Item::Commands(_));
    pieces[0] = format!("**{label}:**{}{}", if is_block { "\n\n" } else { " " }, pieces[0]);
    // A command must not be posted without the risk that follows it.
    if is_list { pieces } else { vec![pieces.join("\n\n")] }
}

fn evidence(file: Option<&str>, quotes: &[Quote]) -> String {
    let gutter = quotes.iter().map(|it| it.line.to_string().len()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for Quote { line, text, note, .. } in quotes {
        lines.push(format!("{line:>gutter$} │ {}", bounded(text)));
        lines.extend((!note.is_empty()).then(|| format!("{:gutter$} │   ↳ {}", "", bounded(note))));
    }
    file.map_or(String::new(), |file| format!("In {}:\n\n", code(file))) + &fence("text", &lines)
}

/// `lines` are inert. GitLab runs a line that starts with `/` even in some fences, and an interpreter's path
/// does. A block quote gives such a line a prefix that is not copied with it.
fn fence(language: &str, lines: &[String]) -> String {
    let could_act = |line: &String| {
        opens_command(line) || ["/", "--- ", "+++ "].iter().any(|it| line.trim_start().starts_with(it))
    };
    let prefix = if lines.iter().any(could_act) { "> " } else { "" };
    let ticks = backticks(&lines.join("\n"), 3);
    let body: String = lines.iter().map(|line| format!("{prefix}{line}\n")).collect();
    format!("{prefix}{ticks}{language}\n{body}{prefix}{ticks}")
}
