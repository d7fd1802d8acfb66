//! The flags of `logdoc bot`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::forge::Service;

#[derive(Args)]
#[command(after_help = "The token comes from LOGDOC_TOKEN, or from the configuration's token_file.

Examples:
  logdoc bot --forge github --event issues --payload event.json --dry-run
  logdoc bot --forge gitea --url https://git.example.org --event issues --payload event.json
  logdoc bot --forge github --url https://github.com --replay OWNER/NAME")]
pub struct Bot {
    /// The service; gitea is Forgejo too
    #[arg(long, value_enum)]
    pub forge: Service,
    /// The event's name, as the service sends it
    #[arg(long, value_name = "NAME", required_unless_present = "replay")]
    pub event: Option<String>,
    /// The event's JSON body; - for standard input
    #[arg(long, value_name = "FILE", required_unless_present = "replay")]
    pub payload: Option<PathBuf>,
    /// Print the comment, or nothing, from the payload alone
    #[arg(long)]
    pub dry_run: bool,
    /// Print what the bot would say on a project's past threads, and post nothing
    #[arg(long, value_name = "PROJECT", conflicts_with_all = ["event", "payload"])]
    pub replay: Option<String>,
    /// The most threads to replay
    #[arg(long, value_name = "N", default_value_t = 50, conflicts_with = "event")]
    pub limit: usize,
    /// How to write a replay
    #[arg(long, value_enum, default_value_t, conflicts_with = "event")]
    pub format: ReplayFormat,
    /// The project's threshold, labels, rules, pins and known issues, in TOML
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The service's address [default: the configuration's, GITHUB_SERVER_URL or CI_SERVER_URL]
    #[arg(long, value_name = "URL")]
    pub url: Option<String>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ReplayFormat {
    #[default]
    Markdown,
    Jsonl,
}
