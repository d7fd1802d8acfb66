//! The command line of `logdoc triage`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Jsonl,
    Markdown,
    Html,
    Junit,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum By {
    #[default]
    Problem,
    Test,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Threshold {
    /// A group that the baseline lacks
    New,
    /// A new group, or one with more logs than in the baseline
    Grown,
    /// Any group
    Failure,
    /// Any group, or a log with a warning
    Warning,
}

/// One of several equal parts of the inputs, counted from 0.
#[derive(Clone, Copy)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

fn shard(text: &str) -> Result<Shard, String> {
    let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    let valid = numbers.filter(|(index, count): &(u64, u64)| (1..=*count).contains(index));
    valid
        .map(|(index, count)| Shard { index: index - 1, count })
        .ok_or("it takes K/N, with K from 1 to N".into())
}

#[derive(Args)]
#[command(arg_required_else_help = true)]
#[command(after_help = "Examples:
  logdoc triage failed/ --passing passed/
  logdoc triage run.zip --format markdown
  find /logs -name '*.err' -mtime -1 | logdoc triage - --baseline yesterday.json --fail-on new")]
pub struct Triage {
    /// Logs, folders and archives; - for a list of them on standard input
    #[arg(value_name = "PATH", required_unless_present = "merge")]
    pub paths: Vec<PathBuf>,
    /// Logs of jobs that passed. They give the denominators, and their errors are noise
    #[arg(long, value_name = "PATH")]
    pub passing: Vec<PathBuf>,
    /// In folders and archives, read only files that match, such as '*.log'
    #[arg(long, value_name = "GLOB")]
    pub include: Vec<String>,
    /// Leave out files that match, such as 'wandb/**'
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Read as one job the files whose paths are the same up to the end of this match, such as 'job-\d+'
    #[arg(long, value_name = "REGEX")]
    pub job: Option<String>,
    /// Read the files of each folder as one job
    #[arg(long, conflicts_with = "job")]
    pub job_per_folder: bool,
    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// What text and Markdown list
    #[arg(long, value_enum, default_value_t, value_name = "WHAT")]
    pub by: By,
    /// Write the report to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// An earlier run's JSON report, against which groups are new, grown or gone
    #[arg(long, value_name = "FILE", required_if_eq_any = [("fail_on", "new"), ("fail_on", "grown")])]
    pub baseline: Option<PathBuf>,
    /// Exit with status 1 if there is this
    #[arg(long, value_enum, value_name = "WHAT")]
    pub fail_on: Option<Threshold>,
    /// Keep each log's result in this folder, and do not read a log again whose result is there
    #[arg(long, value_name = "DIR")]
    pub store: Option<PathBuf>,
    /// Read only the Kth of N parts of the inputs
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub shard: Option<Shard>,
    /// Report on every result in these stores, and read no log
    #[arg(long, value_name = "DIR", num_args = 1.., conflicts_with_all = ["paths", "passing", "store", "shard"])]
    pub merge: Vec<PathBuf>,
    /// A folder of your own patterns, laid over the built-in ones
    #[arg(long, value_name = "DIR")]
    pub rules: Vec<PathBuf>,
    /// Logs to read at once [default: the number of processors]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}
