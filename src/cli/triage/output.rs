//! Writes a triage in the format that was asked for.

use std::io::{self, Write};

use logdoc::report::{TextStyle, View};
use logdoc::triage::Triage;

use super::arguments::{self, By, Format};
use super::store::write_whole;
use crate::cli::terminal::{stream_out, text_style, unwritable};

fn write_as(triage: &Triage, arguments: &arguments::Triage, out: &mut dyn Write) -> io::Result<()> {
    let view = match arguments.by {
        By::Problem => View::Problems,
        By::Test => View::Tests,
    };
    let style = if arguments.output.is_some() { TextStyle::default() } else { text_style() };
    match arguments.format {
        Format::Text => out.write_all(triage.to_text(style, view).as_bytes()),
        Format::Markdown => out.write_all(triage.to_markdown(view).as_bytes()),
        Format::Html => out.write_all(triage.to_html().as_bytes()),
        Format::Junit => out.write_all(triage.to_junit().as_bytes()),
        Format::Json => out.write_all(triage.to_json().as_bytes()),
        Format::Jsonl => triage.json_lines().try_for_each(|line| out.write_all(line.as_bytes())),
    }
}

pub fn write(triage: &Triage, arguments: &arguments::Triage) -> Result<(), String> {
    let write = |out: &mut dyn Write| write_as(triage, arguments, out);
    match &arguments.output {
        Some(path) => write_whole(path, write).map_err(|error| unwritable(path, &error)),
        None => stream_out(write),
    }
}
