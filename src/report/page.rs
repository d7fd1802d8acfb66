//! Lays text out for a terminal. Everything written goes through here, so no byte of a log can act on it.

use std::fmt::Write;
use std::mem::{replace, take};

use anstyle::{AnsiColor, Style};
use textwrap::core::display_width;

use super::inert::{inert, opens_command};
use super::outline::{Block, Finding, Item, Quote, Tone, by_file};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBT: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
const COMMAND: Style = AnsiColor::Cyan.on_default();

/// The column in which the text beside a label starts.
const MARGIN: usize = 13;
const WIDEST_SOURCE: usize = 160;

/// How a report is written as text.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TextStyle {
    /// The columns to wrap at; at least 40 are used. Commands are never wrapped, so that they can be copied.
    pub width: usize,
    /// Whether to use ANSI colours.
    pub colour: bool,
}

impl Default for TextStyle {
    fn default() -> Self {
        Self { width: 100, colour: false }
    }
}

pub struct Page {
    text: String,
    style: TextStyle,
}

impl Page {
    pub fn new(style: TextStyle) -> Self {
        Self { text: String::new(), style: TextStyle { width: style.width.max(40), ..style } }
    }

    pub fn finish(self) -> String {
        self.text.trim_end().to_string() + "\n"
    }

    fn width(&self) -> usize {
        self.style.width
    }

    /// One line, from pieces that are not wrapped.
    fn line(&mut self, pieces: &[(Style, &str)]) {
        let mut is_blank = true;
        for (style, text) in pieces {
            let style = if self.style.colour && !text.trim().is_empty() { *style } else { PLAIN };
            let guard = if is_blank && opens_command(text) { "·" } else { "" };
            is_blank &= text.trim().is_empty();
            let _ = write!(self.text, "{style}{guard}{}{style:#}", inert(text));
        }
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
    }

    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    fn wrap(&self, text: &str, used: usize) -> Vec<String> {
        let options = textwrap::Options::new(self.width().saturating_sub(used).max(20))
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        textwrap::wrap(&inert(text), options).into_iter().map(String::from).collect()
    }

    /// A marked title, with a remark at the right margin or, where that does not fit, below.
    pub fn heading(&mut self, style: Style, mark: &str, title: &str, remark: &str) {
        let room = self.width().saturating_sub(display_width(title) + display_width(remark) + 2);
        if room >= 2 {
            return self.line(&[
                (style, mark),
                (PLAIN, " "),
                (BOLD, title),
                (PLAIN, &" ".repeat(room)),
                (DIM, remark),
            ]);
        }
        for (index, row) in self.wrap(title, 2).iter().enumerate() {
            self.line(&[(style, if index == 0 { mark } else { " " }), (PLAIN, " "), (BOLD, row)]);
        }
        if !remark.is_empty() {
            self.line(&[(PLAIN, "  "), (DIM, remark)]);
        }
    }

    pub fn paragraph(&mut self, text: &str) {
        for row in self.wrap(text, 2).iter().filter(|row| !row.is_empty()) {
            self.line(&[(PLAIN, "  "), (PLAIN, row)]);
        }
    }

    /// Wrapped text beside a label, which may be empty.
    pub fn labelled(&mut self, label: &str, style: Style, text: &str) {
        for (index, row) in self.wrap(text.trim_start(), MARGIN).iter().enumerate() {
            let label = format!("  {:width$}", if index == 0 { label } else { "" }, width = MARGIN - 2);
            self.line(&[(BOLD, &label), (style, row)]);
        }
    }

    /// Items beside one label.
    pub fn list(&mut self, label: &str, items: impl IntoIterator<Item = String>) {
        for (index, item) in items.into_iter().enumerate() {
            self.labelled(if index == 0 { label } else { "" }, PLAIN, &item);
        }
    }

    pub fn finding(&mut self, finding: &Finding) {
        let heading = &finding.heading;
        let style = match heading.tone {
            Tone::Bad => BAD,
            Tone::Doubt => DOUBT,
            Tone::Good => GOOD,
        };
        let remark = heading.cause.as_ref().map_or(String::new(), |(id, percent)| format!("{id}  {percent}"));
        self.heading(style, heading.mark, &heading.title, &remark);
        self.blocks(&finding.body);
        self.blocks(&finding.alternatives);
    }

    pub fn blocks(&mut self, blocks: &[Block]) {
        for block in blocks {
            match block {
                Block::Paragraph(text) => self.paragraph(text),
                Block::Evidence(quotes) => self.evidence(quotes),
                Block::Row(label, items) => {
                    for (index, item) in items.iter().enumerate() {
                        self.item(if index == 0 { label } else { "" }, item);
                    }
                }
                Block::Gap => self.gap(),
            }
        }
    }

    fn item(&mut self, mut label: &str, item: &Item) {
        match item {
            Item::Text(text) => self.labelled(label, PLAIN, text),
            Item::Aside(text) => self.labelled(label, DIM, text),
            Item::Caution(text) => self.labelled(label, DOUBT, text),
            Item::Source(text) => self.labelled(label, DIM, &clipped(text, WIDEST_SOURCE)),
            Item::Facts(facts) => {
                // A no-break space keeps a name with its version when the line wraps.
                let facts: Vec<_> = facts.iter().map(|it| it.replace(' ', "\u{a0}")).collect();
                for row in self.wrap(&facts.join(" · "), MARGIN) {
                    self.labelled(take(&mut label), PLAIN, &row.replace('\u{a0}', " "));
                }
            }
            Item::Commands(commands) => {
                for command in commands {
                    self.line(&[(BOLD, &format!("  {:MARGIN$}", take(&mut label))), (COMMAND, command)]);
                }
            }
        }
    }

    /// Each line beside its number, under the name of its input.
    fn evidence(&mut self, quotes: &[Quote]) {
        let gutter = quotes.iter().map(|it| it.line.to_string().len()).fold(4, usize::max) + 2;
        let room = self.width().saturating_sub(gutter + 3).max(20);
        // The error itself is worth three rows; what corroborates it is worth one.
        let mut widest = 3 * room - 20;
        for (file, quotes) in by_file(quotes) {
            if let Some(file) = file {
                self.line(&[(DIM, &format!("{:gutter$} ┌ ", "")), (BOLD, file)]);
            }
            for quote in quotes {
                self.quote(quote, &clipped(&quote.text, replace(&mut widest, room)), gutter, room);
            }
        }
    }

    /// The note goes beside the line or, where that does not fit, below.
    fn quote(&mut self, Quote { line, note, .. }: &Quote, text: &str, gutter: usize, room: usize) {
        let (numbered, blank) = (format!("{line:>gutter$} │ "), format!("{:gutter$} │ ", ""));
        let mut rows = self.wrap(text, gutter + 3);
        let last = rows.pop().unwrap_or_default();
        for (index, row) in rows.iter().enumerate() {
            self.line(&[(DIM, if index == 0 { &numbered } else { &blank }), (PLAIN, row)]);
        }
        let lead = if rows.is_empty() { &numbered } else { &blank };
        if note.is_empty() {
            return self.line(&[(DIM, lead), (PLAIN, &last)]);
        }
        if display_width(&last) + display_width(note) + 4 <= room {
            return self.line(&[(DIM, lead), (PLAIN, &last), (DIM, &format!("  ← {note}"))]);
        }
        self.line(&[(DIM, lead), (PLAIN, &last)]);
        for (index, row) in self.wrap(note, gutter + 7).iter().enumerate() {
            self.line(&[(DIM, &blank), (DIM, if index == 0 { "  ↳ " } else { "    " }), (DIM, row)]);
        }
    }
}

/// `text`, cut to `width` columns.
pub fn clipped(text: &str, width: usize) -> String {
    let text = inert(text);
    if display_width(&text) <= width {
        return text;
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += display_width(c.encode_utf8(&mut [0; 4]));
        used < width
    };
    text.chars().take_while(fits).chain(['…']).collect()
}
