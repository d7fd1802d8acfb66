//! The configuration file of `bot` and `serve`. `docs/bot.md` describes its keys.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::forge::Service;
use crate::cli::terminal::unreadable;

const FORMAT: i64 = 1;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(rename = "format")]
    _format: i64,
    pub threshold: Option<f64>,
    pub opt_out_label: String,
    pub comments_per_hour: usize,
    pub labels_only: bool,
    pub ci: bool,
    pub ignore_authors: Vec<String>,
    pub attachment_bytes: u64,
    pub rules: Vec<PathBuf>,
    pub pins: Vec<String>,
    pub labels: BTreeMap<String, String>,
    pub known_issue: Vec<KnownIssue>,
    pub forge: Option<Site>,
    pub server: Server,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownIssue {
    pub fingerprint: String,
    pub url: String,
    #[serde(default)]
    pub note: String,
}

/// The `[forge]` table.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Site {
    pub kind: Option<Service>,
    pub url: Option<String>,
    pub allow_http: bool,
    pub projects: Vec<String>,
    pub user: Option<String>,
    pub token_file: Option<PathBuf>,
    pub storage_hosts: Vec<String>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Server {
    pub listen: SocketAddr,
    pub state: PathBuf,
    pub poll_seconds: u32,
    pub body_bytes: usize,
    pub webhooks_per_minute: NonZeroU32,
    pub analyses_per_minute: NonZeroU32,
    pub secret_file: Option<PathBuf>,
    pub api_token_file: Option<PathBuf>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            _format: FORMAT,
            threshold: None,
            opt_out_label: "no-logdoc".into(),
            comments_per_hour: 20,
            labels_only: false,
            ci: true,
            ignore_authors: Vec::new(),
            attachment_bytes: 5_000_000,
            rules: Vec::new(),
            pins: Vec::new(),
            labels: BTreeMap::new(),
            known_issue: Vec::new(),
            forge: None,
            server: Server::default(),
        }
    }
}

impl Default for Server {
    fn default() -> Self {
        Self {
            listen: ([127, 0, 0, 1], 8750).into(),
            state: "logdoc.db".into(),
            poll_seconds: 300,
            body_bytes: 25_000_000,
            webhooks_per_minute: const { NonZeroU32::new(6000).unwrap() },
            analyses_per_minute: const { NonZeroU32::new(600).unwrap() },
            secret_file: None,
            api_token_file: None,
        }
    }
}

impl Config {
    pub fn load(path: &Path) -> Result<Self, String> {
        let text = std::fs::read_to_string(path).map_err(|error| unreadable(path, &error))?;
        // The parser's own message quotes the line, where someone may have put a token.
        let wrong = |error: toml::de::Error| {
            let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
            format!("{}:{line}: {}", path.display(), error.message())
        };
        // A later format may have keys that this release would call unknown.
        match text.parse::<toml::Table>().map_err(wrong)?.get("format").and_then(toml::Value::as_integer) {
            Some(FORMAT) => {}
            Some(format) => {
                return Err(format!(
                    "{} has format {format}, and this release reads {FORMAT}",
                    path.display()
                ));
            }
            None => return Err(format!("{} must start with `format = {FORMAT}`", path.display())),
        }
        let mut config: Self = toml::from_str(&text).map_err(wrong)?;
        let Server { state, secret_file, api_token_file, .. } = &mut config.server;
        let token_file = config.forge.iter_mut().flat_map(|it| &mut it.token_file);
        for own in
            config.rules.iter_mut().chain([state]).chain(secret_file).chain(api_token_file).chain(token_file)
        {
            *own = path.parent().unwrap_or(Path::new("")).join(&own);
        }
        Ok(config)
    }
}
