//! The HTML report: one file that runs and fetches nothing. Log text goes only between tags, never into one.

use super::outline::{Block, Finding, Heading, Item, Outline, Quote, Tone, by_file};
use super::{Report, inert};

pub const STYLE: &str = include_str!("html.css");
/// A second defence: were a tag ever to get through, a browser would still run and fetch nothing.
pub const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

impl Report {
    /// The report as a self-contained page, with every incident in full.
    pub fn to_html(&self) -> String {
        let outline = Outline::of(self);
        let Finding { heading, body, alternatives } = &outline.answer;
        let others: String = self.incidents.iter().skip(1).map(|it| folded(&Finding::full(it))).collect();
        let main = [
            format!("<h1>{}</h1>\n{}", title(heading), remark(heading)),
            blocks(body),
            blocks(alternatives),
            blocks(&outline.circumstances),
            section("Warnings", &blocks(&outline.warnings)),
            section("Other failures", &others),
            blocks(&outline.harmless),
        ];
        let footer = format!(
            "<footer class=\"dim\">logdoc, with its database of {}</footer>",
            escaped(&self.database_date)
        );
        document(&heading.title, POLICY, STYLE, &format!("<main>\n{}</main>\n{footer}", main.concat()))
    }
}

pub fn document(title: &str, policy: &str, style: &str, body: &str) -> String {
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="format-detection" content="telephone=no, email=no, address=no">
<title>logdoc: {}</title>
<style>{style}</style>
</head>
<body>
{body}
</body>
</html>
"#,
        escaped(title)
    )
}

pub fn escaped(text: &str) -> String {
    html_escape::encode_text(&inert(text)).into_owned()
}

fn code(text: &str) -> String {
    format!("<code>{}</code>", escaped(text))
}

pub fn section(title: &str, content: &str) -> String {
    if content.is_empty() { String::new() } else { format!("<h2>{title}</h2>\n{content}") }
}

pub fn title(heading: &Heading) -> String {
    let class = match heading.tone {
        Tone::Bad => "bad",
        Tone::Doubt => "doubt",
        Tone::Good => "good",
    };
    format!(r#"<span class="{class}">{}</span> {}"#, heading.mark, escaped(&heading.title))
}

pub fn remark(heading: &Heading) -> String {
    let cause = heading.cause.as_ref();
    cause.map_or(String::new(), |(id, percent)| {
        format!("<p class=\"dim\">{} · {percent} confidence</p>\n", code(id))
    })
}

pub fn folded(Finding { heading, body, alternatives }: &Finding) -> String {
    let content = [remark(heading), blocks(body), blocks(alternatives)].concat();
    format!("<details>\n<summary>{}</summary>\n{content}</details>\n", title(heading))
}

pub fn blocks(blocks: &[Block]) -> String {
    let written = |block: &Block| match block {
        Block::Paragraph(text) => format!("<p>{}</p>\n", escaped(text)),
        Block::Evidence(quotes) => by_file(quotes).map(|(file, quotes)| evidence(file, quotes)).collect(),
        Block::Row(label, items) => {
            format!("<dl><dt>{label}</dt><dd>\n{}</dd></dl>\n", items.iter().map(item).collect::<String>())
        }
        Block::Gap => String::new(),
    };
    blocks.iter().filter(|it| !it.is_empty()).map(written).collect()
}

fn item(item: &Item) -> String {
    match item {
        Item::Text(text) => format!("<p>{}</p>\n", escaped(text)),
        Item::Aside(text) => format!("<p class=\"dim\">{}</p>\n", escaped(text)),
        Item::Caution(text) => format!("<p class=\"doubt\">{}</p>\n", escaped(text)),
        Item::Source(text) => format!("<p class=\"dim\">{}</p>\n", code(text)),
        Item::Facts(facts) => format!("<p>{}</p>\n", escaped(&facts.join(" · "))),
        Item::Commands(commands) => {
            let lines: Vec<_> = commands.iter().map(|it| code(it)).collect();
            format!("<pre class=\"commands\">{}</pre>\n", lines.join("\n"))
        }
    }
}

fn evidence(file: Option<&str>, quotes: &[Quote]) -> String {
    let row = |Quote { line, text, note, .. }: &Quote| {
        let note = if note.is_empty() {
            String::new()
        } else {
            format!("<p class=\"dim\">↳ {}</p>", escaped(note))
        };
        format!("<tr><th><code>{line}</code></th><td>{}{note}</td></tr>\n", code(text))
    };
    let caption = file.map_or(String::new(), |file| format!("<figcaption>{}</figcaption>", code(file)));
    format!("<figure>{caption}<table>\n{}</table></figure>\n", quotes.iter().map(row).collect::<String>())
}
