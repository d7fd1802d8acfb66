//! Takes text out of JSON: a string, a logger's or Docker's records, a notebook, an API's answer.
//!
//! A window may start or end anywhere in a document, and a prefix may stand before each of its lines, so this
//! walks the strings of each line instead of parsing.

use std::ops::Range;

use super::escapes::{has_break, unescape};
use super::{Editor, contains, lines};
use crate::unwrap::prefix_length;

/// The keys of a record's message: Docker's, those of logging libraries, journald's, Google Cloud's, Loki's, Kaggle's.
const MESSAGES: [&str; 10] =
    ["log", "message", "msg", "event", "Message", "MESSAGE", "textPayload", "line", "data", "text"];
const TIMES: [&str; 4] = ["time", "timestamp", "@timestamp", "ts"];
const LEVELS: [&str; 2] = ["level", "levelname"];
/// The keys of arrays that hold output line by line.
const OUTPUTS: [&str; 8] =
    ["text", "traceback", "text/plain", "stack", "stackTrace", "logs", "stdout", "stderr"];
/// A notebook's code and prose are not its output, and its errors stand again in their tracebacks.
const UNPRINTED: [&str; 2] = ["source", "evalue"];
/// Docker splits a line at 16 KiB.
const LEAST_PARTIAL: usize = 8 << 10;
const LONGEST_PREFIX: usize = 512;

/// A string that is no key, without its quotes.
struct Value<'a> {
    /// Its own, or its array's.
    key: &'a [u8],
    is_element: bool,
    span: Range<usize>,
}

fn is_among(key: &[u8], keys: &[&str]) -> bool {
    keys.iter().any(|it| it.as_bytes() == key)
}

#[derive(Default)]
struct Walk<'a> {
    /// The key of the array that is open.
    array: Option<&'a [u8]>,
    values: Vec<Value<'a>>,
    /// Where the last record's message ended, if the next one continues it.
    unfinished: Option<usize>,
}

pub fn unfold(editor: &mut Editor) {
    let (text, mut walk) = (editor.text, Walk::default());
    for line in lines(text) {
        match body_start(text, line.clone()) {
            Some(start) => walk.line(editor, line, start),
            None if text[line.clone()].trim_ascii_end().ends_with(b"],") => walk.array = None,
            None => {}
        }
    }
}

/// Where the JSON of a line starts, if it has any with a string in it.
fn body_start(text: &[u8], line: Range<usize>) -> Option<usize> {
    let bytes = &text[line.clone()];
    let quote = memchr::memchr(b'"', &bytes[..bytes.len().min(LONGEST_PREFIX)])?;
    let lead = bytes[..quote].iter().rposition(|byte| !b" \t{[".contains(byte)).map_or(0, |at| at + 1);
    // Every frame of a traceback gets this far.
    if bytes[..lead].ends_with(b"File") {
        return None;
    }
    let prefix = if lead == 0 { 0 } else { prefix_length(&bytes[..=quote]) };
    (prefix >= lead).then_some(line.start + prefix)
}

fn string_end(line: &[u8], mut at: usize) -> usize {
    while let Some(found) = line.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if line[at + found] == b'"' {
            return at + found;
        }
        at += found + 2;
    }
    line.len()
}

/// `span` without the line break that it ends with.
fn unterminated(text: &[u8], span: &Range<usize>) -> Range<usize> {
    let strip = |end: usize, escape: &[u8]| {
        let rest = text[span.start..end].strip_suffix(escape);
        let is_escape =
            |rest: &&[u8]| rest.iter().rev().take(8).take_while(|byte| **byte == b'\\').count() % 2 == 0;
        rest.filter(is_escape).map_or(end, |rest| span.start + rest.len())
    };
    span.start..strip(strip(span.end, b"\\n"), b"\\r")
}

impl<'a> Walk<'a> {
    /// Lists the values of a line. Returns whether it has JSON's shape, as far as it goes.
    fn read(&mut self, text: &'a [u8], body: Range<usize>) -> bool {
        let (line, mut at, mut key) = (&text[..body.end], body.start, None);
        self.values.clear();
        while let Some(&byte) = line.get(at) {
            at += 1;
            match byte {
                b'"' => {
                    let span = at..string_end(line, at);
                    at = line.len().min(span.end + 1);
                    match line[at..].trim_ascii_start().first() {
                        Some(b':') => key = Some(&line[span]),
                        None | Some(b',' | b']' | b'}') => {
                            let (is_element, own) = (key.is_none(), key.take().or(self.array));
                            self.values.push(Value { key: own.unwrap_or_default(), is_element, span });
                        }
                        Some(_) => return false,
                    }
                }
                b'[' => self.array = key.take(),
                b']' => self.array = None,
                b',' | b'{' => key = None,
                _ => {}
            }
        }
        true
    }

    fn value(&self, keys: &[&str]) -> Option<&Value<'a>> {
        self.values.iter().find(|it| !it.is_element && is_among(it.key, keys))
    }

    fn line(&mut self, editor: &mut Editor<'a>, line: Range<usize>, start: usize) {
        let (text, body) = (editor.text, start..line.end);
        let unfinished = self.unfinished.take();
        if !self.read(text, body.clone()) {
            return;
        }
        let json = text[body.clone()].trim_ascii();
        let is_message = |it: &&Value| !it.is_element && is_among(it.key, &MESSAGES);
        // A trainer's record of its metrics is read as it stands.
        let is_record =
            json.starts_with(b"{") && !contains(json, "loss\":") && !contains(json, "\"cell_type\"");
        match self.values.iter().find(is_message).filter(|_| is_record) {
            Some(message) => {
                let is_partial =
                    message.span.len() >= LEAST_PARTIAL && unterminated(text, &message.span) == message.span;
                let end = Some(message.span.end).filter(|_| is_partial && message.key == b"log");
                self.record(
                    editor,
                    unfinished.unwrap_or(start)..end.unwrap_or(line.end),
                    unfinished.is_some(),
                );
                self.unfinished = end;
            }
            None => self.document(editor, line, start),
        }
    }

    /// Leaves a record's sentences, behind its time and level.
    fn record(&self, editor: &mut Editor, body: Range<usize>, continues: bool) {
        let text = editor.text;
        let is_said = |it: &&Value| {
            let is_prose =
                text[it.span.clone()].contains(&b' ') && !is_among(it.key, &TIMES) && it.key != b"asctime";
            it.span.end <= body.end && (is_among(it.key, &MESSAGES) || is_prose)
        };
        let mut said = self.values.iter().filter(is_said).map(|it| unterminated(text, &it.span)).peekable();
        let mut lead = Vec::new();
        if let Some(first) = said.peek().map(|it| &text[it.clone()]).filter(|_| !continues) {
            let time = self.value(&TIMES).map(|it| &text[it.span.clone()]);
            lead.extend(
                time.filter(|it| prefix_length(it) == it.len())
                    .map(|it| [it, b" "].concat())
                    .unwrap_or_default(),
            );
            lead.extend(self.value(&LEVELS).map_or("", |it| label(&text[it.span.clone()], first)).bytes());
        }
        let mut at = body.start;
        for span in said {
            editor.replace(at..span.start, if at == body.start { &lead } else { b"\r" });
            at = span.end;
            unescape(editor, span);
        }
        editor.remove(at..body.end);
    }

    /// Puts each string that holds output on lines of its own, and leaves the rest.
    fn document(&self, editor: &mut Editor, line: Range<usize>, start: usize) {
        let text = editor.text;
        let json = &text[start..line.end];
        let is_alone = line.len() + 2 >= text.len() || json.starts_with(b"\"") && contains(json, "\\\"");
        // Echoed source, too, has lines that are only a string, but deep in a call and with no comma after them.
        let is_source = json.starts_with(b"  ") && json.ends_with(b"\"") && self.array.is_none();
        let is_output = |it: &&Value| {
            is_among(it.key, &UNPRINTED)
                || it.is_element && (is_among(it.key, &OUTPUTS) || is_alone && self.values.len() == 1)
                || has_break(&text[it.span.clone()]) && !(is_source && it.is_element)
        };
        // What lies between two such strings is punctuation to drop, or other members to keep on a line between.
        let part = |editor: &mut Editor, gap: Range<usize>, before: bool, after: bool| {
            let mark = |breaks| if breaks { &b"\r"[..] } else { b"" };
            if text[gap.clone()].iter().any(u8::is_ascii_alphanumeric) {
                editor.replace(gap.start..gap.start, mark(before));
                editor.replace(gap.end..gap.end, mark(gap.end < line.end));
            } else {
                editor.replace(gap, mark(after));
            }
        };
        let mut at = start;
        for value in self.values.iter().filter(is_output) {
            let span = unterminated(text, &value.span);
            // A prefix would set the first of several lines apart from the others.
            let is_prefixed = start > line.start && has_break(&text[span.clone()]);
            part(editor, at..span.start - 1, at > start, at > start || is_prefixed);
            if is_among(value.key, &UNPRINTED) {
                editor.remove(span.start - 1..span.end);
            } else {
                editor.remove(span.start - 1..span.start);
                unescape(editor, span.clone());
            }
            at = line.end.min(value.span.end + 1);
            editor.remove(span.end..at);
        }
        if at > start {
            part(editor, at..line.end, true, false);
        }
    }
}

/// How a plain log would show a record's level. The lines of a traceback that was logged one by one need none.
fn label(level: &[u8], message: &[u8]) -> &'static str {
    let word = message.split(|byte| *byte == b' ').next().unwrap_or_default();
    if word.is_empty()
        || ["Error:", "Exception:", "Traceback", "During"].iter().any(|it| word.ends_with(it.as_bytes()))
    {
        return "";
    }
    match level.to_ascii_lowercase().as_slice() {
        b"error" | b"critical" | b"fatal" => "ERROR: ",
        b"warning" | b"warn" => "WARNING: ",
        b"debug" => "DEBUG: ",
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use super::super::check;

    #[test]
    fn a_string_is_its_lines() {
        check(r#""one \"a\"\n  two \u00e9\ud83d\udea8\n""#, "one \"a\"¶  two é🚨");
        check(r#"[pod/a/b] "one\ntwo""#, "[pod/a/b] ¶one¶two");
    }

    #[test]
    fn a_record_is_its_message_behind_its_time_and_level() {
        check(
            r#"{"log":"  File \"a.py\", in \u003cmodule\u003e\n","stream":"stderr","time":"2026-03-02T14:42:21.04Z"}"#,
            "2026-03-02T14:42:21.04Z   File \"a.py\", in <module>",
        );
        check(
            r#"{"level": "error", "pid": 3, "message": "job failed", "exc_info": "Traceback:\nKeyError: 3"}"#,
            "ERROR: job failed¶Traceback:¶KeyError: 3",
        );
    }

    #[test]
    fn dockers_pieces_of_a_long_line_are_one_line() {
        let long = "x".repeat(16_000);
        check(
            format!("{{\"log\":\"{long} out of m\",\"stream\":\"stderr\"}}\n{{\"log\":\"emory\\n\"}}\n"),
            &format!("{long} out of memory\n"),
        );
    }

    #[test]
    fn a_notebook_is_its_output_whether_indented_or_not() {
        let notebook = "{\n \"cell_type\": \"code\",\n \"source\": [\n  \"# out of memory\"\n ],\n \"traceback\": [\n  \"Traceback\",\n  \"KeyError: 3\"\n ]\n}";
        check(
            notebook,
            "{\n \"cell_type\": \"code\",\n \"source\": [\n\n ],\n \"traceback\": [\nTraceback\nKeyError: 3\n ]\n}",
        );
        check(
            notebook.replace(['\n'], ""),
            "{ \"cell_type\": \"code\", \"source\": [  ¶¶ ], \"traceback\": [  ¶Traceback¶KeyError: 3",
        );
    }

    #[test]
    fn metrics_and_source_code_stay() {
        for text in [
            "{\"event\": \"step\", \"loss\": 2.5}\n",
            "raise Error(\n    \"out of memory\\n\"\n)\n",
            "\"C:\\new\\a.exe\" is missing\n",
        ] {
            check(text, text);
        }
    }
}
