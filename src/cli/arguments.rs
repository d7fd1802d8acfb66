//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

/// Names the root cause of a failed GPU or machine-learning job from its log, offline.
#[derive(Parser)]
#[command(name = "logdoc", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Examples:
  logdoc < crash.log
  python train.py 2>&1 | logdoc --tee
  logdoc crash.log smi.txt --format json
  logdoc check --gpu 'RTX 5090' --driver 570.86 torch==2.6.0
  logdoc explain xid 79
  logdoc triage logs/
  logdoc redact crash.log > posted.log")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub diagnose: Diagnose,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check that a GPU, a driver and packages work together, and find the smallest fix
    Check(Box<Check>),
    /// Describe a cause, an error's name or number, an Xid, a GPU or a release
    Explain(Explain),
    /// Group the logs of many jobs into a short list of problems
    Triage(Box<super::triage::Triage>),
    /// Copy a log without its secrets, user names, hosts, addresses and e-mails
    Redact(Redact),
    /// Answer one event from GitHub, GitLab, Gitea or Discourse, or replay past threads
    #[cfg(feature = "bot")]
    Bot(Box<super::bot::Bot>),
    /// Answer a service's webhooks, and diagnose logs over HTTP
    #[cfg(feature = "bot")]
    #[command(
        after_help = "The token, the webhook's secret and the token for /v1/analyze come from LOGDOC_TOKEN,
LOGDOC_WEBHOOK_SECRET and LOGDOC_API_TOKEN, or from files that the configuration names."
    )]
    Serve {
        /// The service, the server's limits and the bot's conduct, in TOML
        #[arg(long, value_name = "FILE")]
        config: PathBuf,
    },
    /// Validate a folder of rules, and run its examples and cases
    TestRules {
        /// Folders of .toml pattern files, as --rules takes them
        #[arg(value_name = "DIR", required = true)]
        folders: Vec<PathBuf>,
    },
    /// Write the manual pages, or a shell's completions
    #[command(subcommand)]
    Generate(super::generate::Generate),
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ReportFormat {
    #[default]
    Text,
    Json,
    Markdown,
    Html,
    Junit,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Threshold {
    Failure,
    Warning,
}

#[derive(Args)]
pub struct Diagnose {
    /// Logs that describe one machine, compressed, archived or plain; standard input if none or -
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    pub format: ReportFormat,
    /// Write the report to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Pass the input on unchanged as it arrives, and report when it ends
    #[arg(long)]
    pub tee: bool,
    /// Exit with status 1 if the verdict is this or worse
    #[arg(long, value_enum, value_name = "VERDICT")]
    pub fail_on: Option<Threshold>,
    /// A fact that the log lacks, such as gpu=A100 or torch=2.4.0+cu121
    #[arg(long, value_name = "KEY=VALUE")]
    pub assume: Vec<String>,
    /// A folder of your own patterns, laid over the built-in ones
    #[arg(long, value_name = "DIR")]
    pub rules: Vec<PathBuf>,
    /// Threads for large inputs [default: the number of processors]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

#[derive(Args)]
pub struct Redact {
    /// Logs, compressed, archived or plain; standard input if none or -
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

#[derive(Args)]
#[command(arg_required_else_help = true)]
pub struct Check {
    /// Packages as pip takes them, such as torch==2.4.0+cu121; without a tag, PyPI's own wheel
    #[arg(value_name = "SPEC")]
    pub specs: Vec<String>,
    /// A requirements file or the output of pip freeze; - for standard input
    #[arg(short, long, value_name = "FILE")]
    pub requirement: Vec<PathBuf>,
    /// A GPU that the packages should use, by name or PCI id
    #[arg(long, value_name = "NAME")]
    pub gpu: Vec<String>,
    /// The driver's version
    #[arg(long, value_name = "V")]
    pub driver: Option<String>,
    /// The system's CUDA toolkit
    #[arg(long, value_name = "V")]
    pub toolkit: Option<String>,
    /// The system's cuDNN
    #[arg(long, value_name = "V")]
    pub cudnn: Option<String>,
    /// Python's version
    #[arg(long, value_name = "V")]
    pub python: Option<String>,
    /// The gcc that compiles with the toolkit
    #[arg(long, value_name = "V")]
    pub gcc: Option<String>,
    /// The operating system [default: linux]
    #[arg(long, value_parser = ["linux", "windows", "macos", "wsl"])]
    pub os: Option<String>,
    /// The installer that commands are written for [default: pip]
    #[arg(long, value_parser = ["pip", "uv", "conda"])]
    pub installer: Option<String>,
    /// The Linux distribution that commands are written for
    #[arg(long, value_parser = ["ubuntu", "debian", "rhel", "fedora"])]
    pub distro: Option<String>,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Args)]
#[command(
    after_help = "Examples: arch.gpu-too-new, causes, cudaErrorNoDevice, cuda error 803, xid 79, 3060ti, sm_86,
torch==2.4.0, cuda 12.4, cudnn 8.9, driver 535.104, nvcr.io/nvidia/pytorch:23.12-py3"
)]
pub struct Explain {
    /// What to describe, in one word or several
    #[arg(value_name = "ID|CODE", required = true)]
    pub words: Vec<String>,
    /// How to write the explanation
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}
