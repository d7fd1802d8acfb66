//! `logdoc bot --replay`: what the bot would have said on past threads.

use jiff::Timestamp;
use logdoc::bot::{Kind, Reply};
use logdoc::report::{SCHEMA, inert, inert_json};
use serde::Serialize;

use super::arguments::ReplayFormat;
use super::failure::Trouble;
use super::forge::{Forge, Listing, Place};
use super::patiently;
use super::policy::Policy;
use super::turn::fetch_attachments;
use crate::cli::terminal::{say, write_out};

#[derive(Serialize)]
struct Line {
    schema: u32,
    thread: String,
    url: String,
    title: String,
    #[serde(flatten)]
    reply: Reply,
}

pub fn run(
    policy: &Policy,
    forge: &dyn Forge,
    project: &str,
    limit: usize,
    format: ReplayFormat,
) -> Result<(), String> {
    let threads = patiently(|| forge.threads(project, Listing::Newest(limit))).map_err(|it| it.message)?;
    let mut kinds = Vec::new();
    for (place, _) in threads.iter().take(limit) {
        let line = match patiently(|| replayed(policy, forge, place)) {
            Ok(line) => line,
            Err(failure) if failure.trouble == Trouble::Lasting => {
                say(&format!("logdoc: {place}: skipped: {failure}"));
                continue;
            }
            Err(failure) => return Err(format!("{place}: {failure}")),
        };
        kinds.push(line.reply.kind);
        write_out(&match format {
            ReplayFormat::Jsonl => {
                inert_json(&serde_json::to_string(&line).map_err(|it| it.to_string())?) + "\n"
            }
            ReplayFormat::Markdown => {
                let silence = || format!("Silent, since {}.\n", line.reply.why.as_deref().unwrap_or(""));
                let (thread, title) = (code(&line.thread), code(&line.title));
                format!("## {thread} {title}\n\n{}\n", line.reply.comment.clone().unwrap_or_else(silence))
            }
        })?;
    }
    let [known, diagnoses, questions, silent] =
        [Kind::KnownIssue, Kind::Diagnosis, Kind::Question, Kind::Silence]
            .map(|kind| kinds.iter().filter(|it| **it == kind).count());
    say(&format!(
        "logdoc: threads: {}, diagnoses: {diagnoses}, known issues: {known}, questions: {questions}, silent: {silent}",
        kinds.len()
    ));
    Ok(())
}

fn replayed(policy: &Policy, forge: &dyn Forge, place: &Place) -> super::failure::Result<Line> {
    let mut conversation = forge.read(place)?;
    let reply = match policy.objection(&conversation) {
        Some(why) => Reply::silence(why),
        None => {
            fetch_attachments(policy, forge, &mut conversation)?;
            policy.reply(&conversation, Timestamp::MAX)
        }
    };
    let title = without_secrets(&conversation.title);
    Ok(Line { schema: SCHEMA, thread: place.to_string(), url: conversation.url, title, reply })
}

fn without_secrets(title: &str) -> String {
    let mut masked = Vec::new();
    let _a_binary_title_is_left_out = logdoc::Redactor::new().redact(title.as_bytes(), &mut masked);
    String::from_utf8_lossy(&masked).into()
}

fn code(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("`{}`", inert(text).replace('`', "'")) }
}
