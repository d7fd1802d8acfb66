//! Runs whole processes for the benchmarks.

use std::io::{self, BufWriter, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

pub const LOGDOC: &str = env!("CARGO_BIN_EXE_logdoc");

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
    pub output: usize,
}

/// Runs logdoc, under GNU time, on what `write` streams to it.
pub fn stream(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Cost> {
    let (start, mut command) = (Instant::now(), Command::new("time"));
    command.args(["-f", "%M", LOGDOC, "--format", "json"]);
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().map_err(|error| format!("cannot run GNU time: {error}"))?;
    let mut input = BufWriter::with_capacity(1 << 20, child.stdin.take().ok_or("no pipe")?);
    match write(&mut input).and_then(|()| input.flush()) {
        // logdoc has refused the rest.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        result => result?,
    }
    drop(input);
    let output = child.wait_with_output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    let kibibytes: f64 = said.trim().parse().map_err(|_| format!("logdoc failed: {said}"))?;
    Ok(Cost {
        seconds: start.elapsed().as_secs_f64(),
        megabytes: kibibytes * 1024.0 / 1e6,
        output: output.stdout.len(),
    })
}
