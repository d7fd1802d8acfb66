//! Keeps each log's outcome on disk, so that a run can resume and shards can merge.
//!
//! A store is a folder of batches. Each is JSON Lines, a header and then records, and appears whole or not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use logdoc::triage::Outcome;
use serde::{Deserialize, Serialize};

use crate::cli::terminal::unwritable;

const FORMAT: u32 = 1;
const ENDING: &str = ".triage.jsonl";
/// A batch is written when it is this large or this old.
const BATCH_BYTES: usize = 4 << 20;
const BATCH_TIME: Duration = Duration::from_millis(500);

/// FNV-1a, since the value is stored and must be the same on every machine.
pub fn hash(bytes: &[u8]) -> u64 {
    let mixed = bytes
        .iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3));
    mixed ^ mixed >> 32
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
}

/// The outcomes of one file, archive or job.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub unit: String,
    /// Changes with the unit's files, the options that bear on it, the rules and the release.
    pub stamp: u64,
    pub outcomes: Vec<Outcome>,
}

/// Writes a file that is either whole or as it was.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    if path.symlink_metadata().is_ok_and(|it| !it.is_file()) {
        return write(&mut File::create(path)?);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let draft = path.with_file_name(format!(".{name}.{}.part", std::process::id()));
    let written = File::create(&draft).and_then(|file| {
        let mut buffered = io::BufWriter::new(file);
        write(&mut buffered)?;
        buffered.into_inner()?.sync_all()
    });
    written.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// Passes `visit` the latest record of each unit in some stores.
pub fn read(folders: &[PathBuf], mut visit: impl FnMut(Record)) -> Result<usize, String> {
    let fault = |path: &Path, why: &dyn std::fmt::Display| {
        format!("cannot read the stored results in {}: {why}", path.display())
    };
    let mut batches = Vec::new();
    for folder in folders {
        for entry in fs::read_dir(folder).map_err(|error| fault(folder, &error))? {
            batches.push(entry.map_err(|error| fault(folder, &error))?.path());
        }
    }
    batches.retain(|it| it.to_string_lossy().ends_with(ENDING));
    batches.sort_by(|a, b| b.file_name().cmp(&a.file_name()));
    let mut seen = HashSet::new();
    for path in &batches {
        let mut read_batch = || -> io::Result<()> {
            let mut lines = BufReader::new(File::open(path)?).lines();
            let Header { format } = serde_json::from_str(&lines.next().unwrap_or(Ok(String::new()))?)?;
            if format != FORMAT {
                return Err(io::Error::other(format!(
                    "they have format {format}, and this release reads {FORMAT}"
                )));
            }
            for line in lines {
                let record: Record = serde_json::from_str(&line?)?;
                if seen.insert(record.unit.clone()) {
                    visit(record);
                }
            }
            Ok(())
        };
        read_batch().map_err(|error| fault(path, &error))?;
    }
    Ok(batches.len())
}

pub struct Store {
    folder: PathBuf,
    batch: Vec<u8>,
    written: Instant,
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self, String> {
        fs::create_dir_all(folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
        Ok(Self { folder: folder.into(), batch: Vec::new(), written: Instant::now() })
    }

    pub fn add(&mut self, record: &Record) -> Result<(), String> {
        serde_json::to_writer(&mut self.batch, record).map_err(|error| error.to_string())?;
        self.batch.push(b'\n');
        if self.batch.len() >= BATCH_BYTES || self.written.elapsed() >= BATCH_TIME {
            self.flush()
        } else {
            Ok(())
        }
    }

    pub fn flush(&mut self) -> Result<(), String> {
        let (batch, now) = (
            std::mem::take(&mut self.batch),
            SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default(),
        );
        if batch.is_empty() {
            return Ok(());
        }
        let path = self.folder.join(format!("{:020}-{:016x}{ENDING}", now.as_micros(), hash(&batch)));
        let written = write_whole(&path, |file| {
            writeln!(file, "{}", serde_json::to_string(&Header { format: FORMAT })?)?;
            file.write_all(&batch)
        });
        self.written = Instant::now();
        written.map_err(|error| unwritable(&path, &error))
    }
}
