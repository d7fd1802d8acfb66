//! Runs a command line through the library, and picks the exit status.

mod arguments;
#[cfg(feature = "bot")]
mod bot;
mod diagnose;
mod generate;
mod redact;
mod rule_folders;
#[cfg(feature = "bot")]
mod serve;
mod tee;
mod terminal;
mod triage;

use std::process::ExitCode;

use logdoc::check::{Compatibility, Request};
use logdoc::explain::Explanation;

pub use arguments::Arguments;
use arguments::{Check, Command, Explain};
use terminal::{name_of, open, print, unreadable};

/// An error is a message for the user: wrong usage, or input that cannot be read.
pub fn run(arguments: Arguments) -> Result<ExitCode, String> {
    let failed = match arguments.command {
        None => diagnose::run(arguments.diagnose)?,
        Some(Command::Check(arguments)) => check(&arguments)?,
        Some(Command::Explain(arguments)) => explain(&arguments).map(|()| false)?,
        Some(Command::Triage(arguments)) => triage::run(&arguments)?,
        Some(Command::Redact(arguments)) => redact::run(arguments).map(|()| false)?,
        #[cfg(feature = "bot")]
        Some(Command::Bot(arguments)) => bot::run(&arguments).map(|()| false)?,
        #[cfg(feature = "bot")]
        Some(Command::Serve { config }) => serve::run(&config).map(|()| false)?,
        Some(Command::TestRules { folders }) => rule_folders::test(&folders)?,
        Some(Command::Generate(what)) => generate::run(&what).map(|()| false)?,
    };
    Ok(ExitCode::from(u8::from(failed)))
}

pub fn complain(message: &str) {
    terminal::say(&format!("logdoc: {message}"));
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
