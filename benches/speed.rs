//! Times whole logdoc processes beside ripgrep, Hyperscan and `wc -l`, in turn and in one run.
//!
//! `cargo bench --bench speed -- FOLDER` takes its healthy logs from that folder.

#[path = "support/logs.rs"]
mod logs;
mod support;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use support::{LOGDOC, Result};

const CRASH: &str = "corpus/torchrun-set-device-error.log";
const TRACEBACKS: [&str; 3] =
    ["torch-cudagetdevicecount-error-34", "visible-devices-out-of-range", "out-of-memory-behind-timeouts"];
const LITERALS: &str = "benches/speed-literals.txt";
const ROUNDS: usize = 11;

/// Each of a thousand ranks prints the same three tracebacks, with its own GPU's number, and does so 25 times.
fn dense() -> Result<String> {
    let mut lines = Vec::new();
    for name in TRACEBACKS {
        let log = fs::read_to_string(format!("corpus/{name}.log"))?;
        let own = log
            .lines()
            .map(|line| line.split_once("]: ").filter(|_| line.starts_with("[rank")).map_or(line, |it| it.1));
        let mut traceback = own.skip_while(|line| !line.starts_with("Traceback"));
        lines.extend(traceback.next().map(String::from));
        for line in traceback {
            lines.push(line.into());
            if !line.starts_with(' ') {
                break;
            }
        }
    }
    let of_rank = |rank: usize| {
        lines.iter().map(move |line| {
            format!("[rank{rank}]: {}\n", line.replace("GPU 0", &format!("GPU {}", rank % 8)))
        })
    };
    Ok((0..1000).flat_map(of_rank).collect::<String>().repeat(25))
}

/// The command that counts with Hyperscan, if its library is installed.
fn hyperscan(scratch: &Path) -> Option<String> {
    let run = |arguments: &[&str]| {
        let build = [
            "run",
            "-q",
            "--release",
            "--manifest-path",
            "benches/hyperscan/Cargo.toml",
            "--target-dir",
            "target/hyperscan",
        ];
        Command::new(env!("CARGO"))
            .args(build)
            .args(arguments)
            .stderr(Stdio::null())
            .status()
            .is_ok_and(|it| it.success())
    };
    let database = scratch.join("literals.db");
    let database = database.to_str()?;
    run(&["compile", LITERALS, database])
        .then(|| format!("target/hyperscan/release/count-with-hyperscan count '{database}'"))
}

/// The median time of each command, run by a shell with `$LOG` set.
fn race(commands: &[String], log: &Path) -> Result<Vec<f64>> {
    let mut times = vec![Vec::new(); commands.len()];
    for _ in 0..ROUNDS {
        for (command, times) in commands.iter().zip(&mut times) {
            let start = Instant::now();

            let output =
                Command::new("sh").args(["-c", command]).env("LOG", log).env("LOGDOC", LOGDOC).output()?;
            if !output.status.success() {
                return Err(format!("`{command}` failed: {}", String::from_utf8_lossy(&output.stderr)).into());
            }
            times.push(start.elapsed());
        }
    }
    Ok(times.iter_mut().map(|times| times.select_nth_unstable(ROUNDS / 2).1.as_secs_f64()).collect())
}

fn main() -> Result<()> {
    let (scratch, (healthy, origin)) = (tempfile::tempdir()?, logs::healthy()?);
    let large = [&healthy[..], &fs::read(CRASH)?].concat();
    let stamped = large
        .split_inclusive(|byte| *byte == b'\n')
        .flat_map(|line| [&b"2026-03-02T14:42:21.0422330Z "[..], line]);
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::copy(&mut &large[..], &mut packed)?;
    let workloads = [
        ("large", large.clone(), "{} \"$LOG\""),
        ("large, five times", [healthy.repeat(4), large.clone()].concat(), "{} \"$LOG\""),
        ("through a pipe", large.clone(), "cat \"$LOG\" | {}"),
        ("with CI prefixes", stamped.collect::<Vec<_>>().concat(), "{} \"$LOG\""),
        ("as gzip", packed.finish()?, "zcat \"$LOG\" | {}"),
        ("dense", dense()?.into_bytes(), "{} \"$LOG\""),
        ("paste", large[large.len() - 4096..].to_vec(), "{} \"$LOG\""),
    ];
    let peer = hyperscan(scratch.path());
    println!("Speed as a multiple of ripgrep's, on {origin} logs; the median of {ROUNDS} runs");
    println!(
        "{:20}{:>10}{:>10}{:>11}{:>11}{:>11}{:>11}",
        "", "size", "ripgrep", "1 thread", "2 threads", "wc -l", "Hyperscan"
    );
    for (name, bytes, form) in workloads {
        let log = scratch.path().join("log");
        fs::write(&log, &bytes)?;
        let own_form = if form.starts_with("zcat") { "{} \"$LOG\"" } else { form };
        let mut commands = vec![form.replace("{}", &format!("rg -a -c -F -f {LITERALS}"))];
        commands.extend(
            [1, 2].map(|threads| own_form.replace("{}", &format!("\"$LOGDOC\" --threads {threads}"))),
        );
        commands.push(form.replace("{}", "wc -l"));
        commands.extend(peer.iter().map(|peer| form.replace("{} ", "{} < ").replace("{}", peer)));
        let times = race(&commands, &log)?;
        let ratios: String = times[1..].iter().map(|time| format!("{:11.2}", times[0] / time)).collect();
        println!("{name:20}{:7.3} MB{:7.0} ms{ratios}", bytes.len() as f64 / 1e6, times[0] * 1e3);
    }
    if peer.is_none() {
        println!("Hyperscan was left out: it needs pkg-config and libvectorscan-dev or libhyperscan-dev.");
    }
    let cost =
        support::stream(|out| (0..=10_000_000_000 / large.len()).try_for_each(|_| out.write_all(&large)))?;
    println!(
        "A 10 GB stream: {:.1} s, {:.0} MB of memory, {} bytes of report",
        cost.seconds, cost.megabytes, cost.output
    );
    Ok(())
}
