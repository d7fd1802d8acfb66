//! Tokens and webhook secrets. The type cannot be printed.

use std::path::{Path, PathBuf};

use crate::cli::terminal::unreadable;

#[derive(Clone)]
pub struct Secret(Source);

#[derive(Clone)]
enum Source {
    File(PathBuf),
    Variable(&'static str),
}

impl Secret {
    /// The one in `file`, or else in `variable` if that is set.
    pub fn find(file: Option<&Path>, variable: &'static str) -> Result<Option<Self>, String> {
        let source = match file {
            Some(path) => Source::File(path.into()),
            None if std::env::var_os(variable).is_some_and(|it| !it.is_empty()) => Source::Variable(variable),
            None => return Ok(None),
        };
        let secret = Self(source);
        secret.reveal().map(|_| Some(secret))
    }

    /// Reads it afresh, so that a file can be replaced under a running server.
    pub fn reveal(&self) -> Result<String, String> {
        let (text, name) = match &self.0 {
            Source::File(path) => (
                std::fs::read_to_string(path).map_err(|error| unreadable(path, &error))?,
                path.display().to_string(),
            ),
            Source::Variable(name) => (std::env::var(name).unwrap_or_default(), name.to_string()),
        };
        match text.trim() {
            "" => Err(format!("{name} holds no token or secret")),
            text if text.contains(char::is_control) => Err(format!("{name} must hold one line")),
            text => Ok(text.into()),
        }
    }
}
