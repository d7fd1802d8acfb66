//! The requests about logs.

use std::io;

use logdoc::{Analyzer, Redactor};
use serde_json::{Value, json};

use crate::Refusal;
use crate::host::{Input, Text};

fn unreadable(name: &str, error: &io::Error) -> Refusal {
    Refusal::new(format!("cannot read {name}: {error}"), None)
}

pub fn unpack(name: &str) -> Result<Value, Refusal> {
    let show = |name: &str, text: &mut dyn io::Read| {
        let _host_knows_when_it_is_full = io::copy(text, &mut Text::start(name));
    };
    logdoc::web::texts(name, Input::at(0), show).map_err(|error| unreadable(name, &error))?;
    Ok(Value::Null)
}

pub fn diagnose(names: &[String], assumptions: &[(String, String)]) -> Result<Value, Refusal> {
    let mut analyzer = Analyzer::new();
    for (name, value) in assumptions {
        analyzer.assume(name, value).map_err(|error| Refusal::new(error, Some(name)))?;
    }
    for (index, name) in names.iter().enumerate() {
        analyzer.read(name, Input::at(index)).map_err(|error| unreadable(name, &error))?;
    }
    let report = analyzer.finish();
    Ok(json!({ "json": report.to_json(), "markdown": report.to_markdown() }))
}

/// `text` without personal details. The logs are read first, since a line that it does not quote may be the only one
/// to show that a word is a name.
pub fn redact(names: &[String], text: &str) -> Result<Value, Refusal> {
    let mut redactor = Redactor::new();
    for (index, name) in names.iter().enumerate() {
        match redactor.redact(Input::at(index), io::sink()) {
            // A part that is no text has no names to learn.
            Err(error) if error.kind() != io::ErrorKind::InvalidData => return Err(unreadable(name, &error)),
            _ => {}
        }
    }
    let mut redacted = Vec::new();
    redactor.redact(text.as_bytes(), &mut redacted).map_err(|error| Refusal::new(error, None))?;
    Ok(String::from_utf8_lossy(&redacted).into())
}
