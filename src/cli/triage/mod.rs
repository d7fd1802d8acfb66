//! `logdoc triage`.

mod arguments;
mod output;
mod store;
mod units;

use std::fs::File;
use std::sync::mpsc;

use indicatif::{ProgressBar, ProgressStyle};
use logdoc::report::Verdict;
use logdoc::rules::Rules;
use logdoc::triage::{Baseline, Fleet, Outcome, Trend};
use rayon::prelude::*;

use arguments::Threshold;
pub use arguments::Triage;
use store::{Record, Store};
use units::{Filter, Unit};

use super::rule_folders;
use super::terminal::check_output;

/// Returns whether `--fail-on` is met.
pub fn run(arguments: &Triage) -> Result<bool, String> {
    let baseline = arguments.baseline.as_ref().map(|path| {
        let parsed = std::fs::read(path)
            .map_err(|it| it.to_string())
            .and_then(|it| Baseline::parse(&it).map_err(|it| it.to_string()));
        parsed.map_err(|why| format!("cannot read the baseline {}: {why}", path.display()))
    });
    let (baseline, mut fleet) = (baseline.transpose()?, Fleet::new());
    if let Some(output) = &arguments.output {
        check_output(output, &[&arguments.paths[..], &arguments.passing].concat())?;
    }
    if arguments.merge.is_empty() {
        read_logs(arguments, &mut fleet)?;
    } else if store::read(&arguments.merge, |record| {
        record.outcomes.into_iter().for_each(|it| fleet.add(it))
    })? == 0
    {
        return Err("--merge found no stored results; write them with --store".into());
    }
    let triage = fleet.finish(baseline.as_ref());
    output::write(&triage, arguments)?;
    let has_trend =
        |trends: &[Trend]| triage.groups.iter().any(|it| it.trend.is_some_and(|it| trends.contains(&it)));
    Ok(arguments.fail_on.is_some_and(|threshold| match threshold {
        Threshold::New => has_trend(&[Trend::New]),
        Threshold::Grown => has_trend(&[Trend::New, Trend::Grown]),
        Threshold::Failure => triage.failed > 0,
        Threshold::Warning => {
            triage.failed > 0 || triage.entries.iter().any(|it| it.verdict == Ok(Verdict::Warning))
        }
    }))
}

/// A number that changes with whatever, beside a log itself, bears on its outcome.
fn engine(arguments: &Triage) -> u64 {
    let rules: Vec<_> =
        arguments.rules.iter().filter_map(|it| logdoc_rules::compile::read_folder(it).ok()).collect();
    let (release, patterns) = (env!("CARGO_PKG_VERSION"), env!("LOGDOC_PATTERNS"));
    store::hash(
        format!("{release} {patterns} {rules:?} {:?} {:?}", arguments.include, arguments.exclude).as_bytes(),
    )
}

fn read_logs(arguments: &Triage, fleet: &mut Fleet) -> Result<(), String> {
    let (rules, filter) = (rule_folders::load(&arguments.rules)?, Filter::new(arguments)?);
    // Only a store looks at stamps.
    let engine = if arguments.store.is_some() { engine(arguments) } else { 0 };
    let mut store = arguments.store.as_deref().map(Store::open).transpose()?;
    let (units, unlisted) = units::list(arguments, &filter)?;
    let mut is_done = vec![false; units.len()];
    store::read(arguments.store.as_slice(), |record| {
        let index = units.binary_search_by(|it| it.name.cmp(&record.unit)).ok();
        // What could not be read is tried again.
        let is_current = |index: &usize| {
            units[*index].examine().1 ^ engine == record.stamp && record.outcomes.iter().all(Outcome::is_read)
        };
        if let Some(index) = index.filter(is_current) {
            is_done[index] = true;
            record.outcomes.into_iter().for_each(|it| fleet.add(it));
        }
    })?;
    let mut take = |record: Record| {
        store.iter_mut().try_for_each(|store| store.add(&record))?;
        record.outcomes.into_iter().for_each(|it| fleet.add(it));
        Ok::<_, String>(())
    };
    unlisted
        .into_iter()
        .try_for_each(|it| take(Record { unit: it.path().into(), stamp: 0, outcomes: vec![it] }))?;

    let pending: Vec<_> =
        units.iter().zip(is_done).filter(|(_, is_done)| !is_done).map(|(unit, _)| unit).collect();
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} logs, {eta} left")
        .expect("the template is valid");
    let bar = ProgressBar::new(units.len() as u64)
        .with_style(style)
        .with_position((units.len() - pending.len()) as u64);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from)).build();
    let (pool, (sender, records)) =
        (pool.map_err(|error| format!("cannot start threads: {error}"))?, mpsc::sync_channel(256));
    let taken = pool.in_place_scope(|scope| {
        // The work ends early if the receiver does.
        let send = |sender: &mut mpsc::SyncSender<_>, unit: &&Unit| {
            sender.send(read_unit(unit, &rules, &filter, engine)).ok()
        };
        let pending = &pending;
        scope.spawn(move |_| {
            pending.par_iter().try_for_each_with(sender, send);
        });
        records.into_iter().inspect(|_| bar.inc(1)).try_for_each(&mut take)
    });
    bar.finish_and_clear();
    taken.and_then(|()| store.iter_mut().try_for_each(Store::flush))
}

fn read_unit(unit: &Unit, rules: &Rules, filter: &Filter, engine: u64) -> Record {
    let ((source, stamp), mut outcomes) = (unit.examine(), Vec::new());
    if unit.is_job {
        let names: Vec<_> = unit.files.iter().map(|it| it.to_string_lossy().into_owned()).collect();
        source.read_job(rules, &names, |index| File::open(&unit.files[index]), |it| outcomes.push(it));
    } else {
        match File::open(&unit.files[0]) {
            Ok(file) => source.read(rules, file, |it| outcomes.push(it)),
            Err(error) => outcomes.push(Outcome::unreadable(&unit.name, &error.to_string())),
        }
        outcomes.retain(|it| it.path() == unit.name || filter.takes(it.path()));
    }
    Record { unit: unit.name.clone(), stamp: stamp ^ engine, outcomes }
}
