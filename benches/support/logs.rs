//! The healthy output that the benchmarks' logs are made of.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Result;

/// Where the real logs lie, if no folder is named.
const SHARED: &str = "../shared/logs";

/// Real logs if there are any, else generated ones, and which it is.
pub fn healthy() -> Result<(Vec<u8>, &'static str)> {
    let named = std::env::args_os().skip(1).find(|argument| argument != "--bench").map(PathBuf::from);
    let mut log = Vec::new();
    match named.or_else(|| Some(SHARED.into()).filter(|it: &PathBuf| it.is_dir())) {
        Some(folder) => gather(&folder, &mut log).map(|()| (log, "real")),
        None => Ok(generate(&mut log).map(|()| (log, "generated"))?),
    }
}

/// Appends the `.log` and `.txt` files below `path`, and those in any `healthy-*.tar.xz` there.
fn gather(path: &Path, log: &mut impl Write) -> Result<()> {
    let name = path.to_string_lossy();
    if path.is_dir() {
        let mut entries =
            fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<PathBuf>>>()?;
        entries.sort();
        entries.iter().try_for_each(|entry| gather(entry, log))?;
    } else if name.ends_with(".tar.xz") && name.contains("healthy-") {
        let unpacked = tempfile::tempdir()?;
        if !Command::new("tar").arg("-xf").arg(path).arg("-C").arg(unpacked.path()).status()?.success() {
            return Err(format!("cannot unpack {name}").into());
        }
        gather(unpacked.path(), log)?;
    } else if name.ends_with(".log") || name.ends_with(".txt") || !path.exists() {
        io::copy(&mut File::open(path).map_err(|error| format!("cannot read {name}: {error}"))?, log)?;
    }
    Ok(())
}

fn generate(log: &mut impl Write) -> io::Result<()> {
    let start_up = fs::read("corpus/torchrun-nccl-info-run.log")?;
    for step in 0..1_000_000_u64 {
        if step % 20_000 == 0 {
            log.write_all(&start_up)?;
        }
        let (loss, rate, second) = (step * 7919 % 10_000, 41_000 + step * 31 % 2000, step % 60);
        writeln!(
            log,
            "2026-03-02 14:42:{second:02},042 INFO trainer: step {step} | loss 2.{loss:04} | lr 3.00e-04 | {rate} tokens/s"
        )?;
    }
    Ok(())
}
