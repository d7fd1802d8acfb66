//! Runs a command line through the library, and picks the exit status.

mod arguments;
mod rule_folders;
mod terminal;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use logdoc::Analyzer;
use logdoc::check::{Compatibility, Request};
use logdoc::explain::Explanation;
use logdoc::report::Verdict;

pub use arguments::Arguments;
use arguments::{Check, Command, Diagnose, Explain, Threshold};
use terminal::{name_of, open, print, print_report};

/// An error is a message for the user: wrong usage, or input that cannot be read.
pub fn run(arguments: Arguments) -> Result<ExitCode, String> {
    let failed = match arguments.command {
        None => diagnose(arguments.diagnose)?,
        Some(Command::Check(arguments)) => check(&arguments)?,
        Some(Command::Explain(arguments)) => explain(&arguments).map(|()| false)?,
        Some(Command::TestRules { folders }) => rule_folders::test(&folders)?,
    };
    Ok(ExitCode::from(u8::from(failed)))
}

pub fn complain(message: &str) {
    terminal::say(&format!("logdoc: {message}"));
}

fn unreadable(path: &Path, error: &std::io::Error) -> String {
    format!("cannot read {}: {error}", name_of(path))
}

/// Returns whether `--fail-on` is met.
fn diagnose(arguments: Diagnose) -> Result<bool, String> {
    let threads = arguments.threads.or_else(|| std::thread::available_parallelism().ok());
    let mut analyzer =
        Analyzer::with_rules(&rule_folders::load(&arguments.rules)?, threads.map_or(1, usize::from));
    for assumption in &arguments.assume {
        let (name, value) = assumption
            .split_once('=')
            .ok_or_else(|| format!("--assume takes KEY=VALUE, not `{assumption}`"))?;
        analyzer.assume(name, value.trim_start_matches('=')).map_err(|error| format!("--assume: {error}"))?;
    }
    let paths = if arguments.files.is_empty() { vec![PathBuf::from("-")] } else { arguments.files };
    for path in &paths {
        if path == Path::new("-") {
            terminal::hint_if_interactive();
        }
        open(path)
            .and_then(|input| analyzer.read(&name_of(path), input))
            .map_err(|error| unreadable(path, &error))?;
    }
    let report = analyzer.finish();
    print_report(arguments.format, &report)?;
    Ok(matches!(
        (arguments.fail_on, report.verdict),
        (Some(_), Verdict::Failure) | (Some(Threshold::Warning), Verdict::Warning)
    ))
}

/// Returns whether there is a conflict.
fn check(arguments: &Check) -> Result<bool, String> {
    let Check { driver, toolkit, cudnn, python, gcc, os, installer, distro, .. } = arguments;
    let facts = [
        ("driver", driver),
        ("toolkit", toolkit),
        ("cudnn", cudnn),
        ("python", python),
        ("gcc", gcc),
        ("os", os),
        ("installer", installer),
        ("distro", distro),
    ];
    let facts = facts.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
    let mut request = Request::new();
    for (name, value) in facts.chain(arguments.gpu.iter().map(|gpu| ("gpu", gpu))) {
        request.set(name, value).map_err(|error| error.to_string())?;
    }
    for spec in &arguments.specs {
        request.require(spec).map_err(|error| error.to_string())?;
    }
    for path in &arguments.requirement {
        open(path)
            .and_then(|input| request.read_requirements(&name_of(path), input).map(drop))
            .map_err(|error| unreadable(path, &error))?;
    }
    let check = request.check();
    print(arguments.format, &check, |style| check.to_text(style))?;
    Ok(check.verdict == Compatibility::Incompatible)
}

fn explain(arguments: &Explain) -> Result<(), String> {
    #[derive(serde::Serialize)]
    struct Found {
        schema: u32,
        explanations: Vec<Explanation>,
    }
    let explanations =
        logdoc::explain::explain(&arguments.words.join(" ")).map_err(|error| error.to_string())?;
    let found = Found { schema: logdoc::report::SCHEMA, explanations };
    print(arguments.format, &found, |style| {
        found.explanations.iter().map(|it| it.to_text(style)).collect::<Vec<_>>().join("\n")
    })
}
