//! The rows about the whole text: the run, the environment and the harmless lines.

use std::collections::BTreeMap;

use super::incident::MOST_TESTS_NAMED;
use super::{Block, Item, listed, place};
use crate::knowledge::Knowledge;
use crate::report::{Environment, Harmless, Report, Run};

/// Of more packages than this, only the frameworks are shown.
const FEW_PACKAGES: usize = 3;
const MOST_PLACES: usize = 3;

pub fn of(report: &Report) -> Vec<Block> {
    let flaky = (!report.flaky.is_empty())
        .then(|| format!("{} failed, then passed when run again.", listed(&report.flaky, MOST_TESTS_NAMED)));
    let is_shown = |name: &str| {
        report.environment.packages.len() <= FEW_PACKAGES
            || Knowledge::built_in().package_of(name).is_some_and(|it| it.runtime.is_some())
    };
    vec![
        progress(&report.run),
        checkpoints(&report.run),
        Block::list("Flaky", flaky),
        environment("Found", &report.environment, is_shown),
        Block::list("Note", report.notes.iter().cloned()),
    ]
}

fn progress(run: &Run) -> Block {
    let parts = [
        run.last_step.map(|step| format!("last step {step}")),
        run.last_loss.map(|loss| format!("last loss {loss}")),
        run.silence().map(|silence| format!("then no progress for {silence}")),
        run.died_at.as_ref().map(|time| format!("failed at {time}")),
    ];
    // A time alone is no account of a run.
    let is_account = parts[..3].iter().any(Option::is_some);
    Block::list("Run", is_account.then(|| parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")))
}

fn checkpoints(run: &Run) -> Block {
    let whole = run
        .last_checkpoint
        .iter()
        .map(|it| Item::Text(format!("{} is the last complete one (line {}).", it.path, it.line)));
    let open = run.unfinished_checkpoint.iter().map(|it| {
        Item::Caution(format!(
            "Do not resume from {}: nothing shows that it was finished (line {}).",
            it.path, it.line
        ))
    });
    Block::Row("Checkpoint", whole.chain(open).collect())
}

/// The environment, with the packages that `shown` accepts.
pub fn environment(label: &'static str, environment: &Environment, shown: impl Fn(&str) -> bool) -> Block {
    let gpus = environment.gpus.iter().map(|gpu| gpu.name.trim_start_matches("NVIDIA ").to_string());
    let parts = [
        ("driver", &environment.driver),
        ("toolkit", &environment.toolkit),
        ("cuDNN", &environment.cudnn),
        ("Python", &environment.python),
    ];
    let parts = parts.into_iter().filter_map(|(name, version)| Some(format!("{name} {}", version.as_ref()?)));
    let packages = environment
        .packages
        .iter()
        .filter(|(name, _)| shown(name))
        .map(|(name, it)| format!("{name} {}", it.version));
    let facts: Vec<_> = gpus.chain(parts).chain(packages).chain(environment.os.clone()).collect();
    Block::Row(label, if facts.is_empty() { Vec::new() } else { vec![Item::Facts(facts)] })
}

/// Each reason once, with its lines.
pub fn harmless(harmless: &[Harmless]) -> Block {
    let mut lines = BTreeMap::<&str, Vec<_>>::new();
    for it in harmless {
        lines.entry(&it.why).or_default().push((&it.file, it.line));
    }
    let mut reasons: Vec<_> = lines.into_iter().collect();
    reasons.sort_by_key(|(_, lines)| lines[0]);
    let describe = |(why, lines): (&str, Vec<(&Option<String>, u64)>)| {
        let shown: Vec<_> =
            lines.iter().take(MOST_PLACES).map(|(file, line)| place(file.as_ref(), *line)).collect();
        let noun = match lines[..] {
            [(Some(_), _), ..] => "",
            [_] => "line ",
            _ => "lines ",
        };
        format!("{noun}{}{}: {why}", shown.join(", "), if lines.len() > MOST_PLACES { ", …" } else { "" })
    };
    Block::list("Harmless", reasons.into_iter().map(describe))
}
