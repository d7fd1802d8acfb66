//! Times `logdoc triage` beside ripgrep on one folder, and measures its memory on many small logs.

#[path = "support/logs.rs"]
mod logs;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const LOGDOC: &str = env!("CARGO_BIN_EXE_logdoc");
const STRETCH: usize = 295_000;
const ROUNDS: usize = 3;

fn failures() -> Result<Vec<Vec<u8>>> {
    let answers: BTreeMap<String, toml::Table> =
        toml::from_str(&fs::read_to_string("corpus/expected.toml")?)?;
    let failed = answers.iter().filter(|(_, answer)| answer["cause"].as_str() != Some("none"));
    Ok(failed.map(|(name, _)| fs::read(format!("corpus/{name}.log"))).collect::<std::io::Result<_>>()?)
}

/// The seconds and the megabytes that a command takes.
fn cost(command: &[&str], folder: &Path) -> Result<(f64, f64)> {
    let start = Instant::now();
    let output = Command::new("time").args(["-f", "%M"]).args(command).arg(folder).output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    let kibibytes: f64 = said.trim().parse().map_err(|_| format!("{} failed: {said}", command[0]))?;
    Ok((start.elapsed().as_secs_f64(), kibibytes * 1024.0 / 1e6))
}

fn main() -> Result<()> {
    let ((healthy, origin), failures) = (logs::healthy()?, failures()?);
    let triage = [LOGDOC, "triage", "--threads", "2", "--format", "json"];
    let line_after =
        |at: usize| memchr::memchr(b'\n', &healthy[at..]).map_or(healthy.len(), |end| at + end + 1);
    let room = healthy
        .len()
        .checked_sub(2 * STRETCH)
        .filter(|it| *it > 0)
        .ok_or("the healthy logs are too short")?;
    let large = tempfile::tempdir()?;
    for (index, failure) in failures.iter().cycle().take(10_000).enumerate() {
        let start = line_after(index * 1_000_003 % room);
        fs::write(
            large.path().join(format!("{index}.log")),
            [&healthy[start..line_after(healthy.len().min(start + STRETCH))], failure].concat(),
        )?;
    }
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        times[0].push(
            cost(&["rg", "-j2", "-a", "-c", "-F", "-f", "benches/speed-literals.txt"], large.path())?.0,
        );
        times[1].push(cost(&triage, large.path())?.0);
    }
    let [baseline, own] = times.map(|mut it| *it.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
    println!(
        "10,000 {origin} logs of 300 KB: ripgrep {baseline:.1} s, triage {own:.1} s, {:.2} times ripgrep's speed",
        baseline / own
    );
    drop(large);

    let (small, short) = (tempfile::tempdir()?, Vec::from_iter(failures.iter().filter(|it| it.len() < 2000)));
    for (index, failure) in short.iter().cycle().take(100_000).enumerate() {
        fs::write(
            small.path().join(format!("{index}.log")),
            [format!("hostname: gpu-{}\n", index % 997).as_bytes(), failure].concat(),
        )?;
    }
    let (seconds, megabytes) = cost(&triage, small.path())?;
    println!("100,000 small logs: {seconds:.1} s, {megabytes:.0} MB");
    Ok(())
}
