//! One parser for each format that logdoc reads.
//!
//! A parser sees lines whose blanks are collapsed, so it reads a mangled paste as it reads the original.

mod collect_env;
mod cpp_exception;
mod cudnn_header;
mod cuobjdump;
mod docker_run;
mod error_code;
mod error_line;
pub mod glog;
mod gpu_mention;
mod image_tag;
mod issue_form;
mod nvcc;
mod nvidia_smi;
mod nvidia_smi_query;
mod package_list;
mod path;
mod platform;
mod probe;
pub mod progress;
mod prose;
pub mod ranks;
mod shell;
pub mod soname;
pub mod test_run;
mod tokens;
pub mod traceback;
mod variables;
mod wheel;

pub use traceback::continues_traceback;

use super::lines::Line;
use super::reader::{Claim, Reader};
use crate::knowledge::Knowledge;

/// A parser, and when it is called.
pub struct Format {
    /// It is called on each line that holds one of these, and on every line near the ends of a text.
    pub anchors: &'static [&'static str],
    /// More anchors, from the database.
    pub known_anchors: fn(&Knowledge) -> Vec<String>,
    /// Where every line is tried, it is called only on those that hold one of these, if it names any.
    pub clues: &'static [&'static str],
    /// It leaves alone a line with this claim or a stronger one.
    pub stops_at: Claim,
    /// It reads free text, so it comes after the signatures, which may claim the line.
    pub loose: bool,
    /// What it finds in a line depends on no later line but those of its event, so a copy need not be read.
    pub repeats: bool,
    pub read: fn(&mut Reader, &Line),
}

impl Format {
    const fn new(anchors: &'static [&'static str], read: fn(&mut Reader, &Line)) -> Self {
        Self {
            anchors,
            known_anchors: |_| Vec::new(),
            clues: &[],
            stops_at: Claim::Read,
            loose: false,
            repeats: false,
            read,
        }
    }

    /// For what may stand inside any line, however that line was read.
    const fn anywhere(self) -> Self {
        Self { stops_at: Claim::Source, ..self }
    }

    const fn repeats(self) -> Self {
        Self { repeats: true, ..self }
    }

    const fn with_clues(self, clues: &'static [&'static str]) -> Self {
        Self { clues, ..self }
    }

    const fn loose(self) -> Self {
        Self { loose: true, ..self }
    }
}

/// The indices in [`FORMATS`] of the notes on ranks, and of the Python traceback.
pub const RANKS: usize = 4;
pub const TRACEBACK: usize = 5;

/// The shell comes first, since a command starts the run that its line's facts belong to.
pub const FORMATS: [Format; 28] = [
    shell::FORMAT,
    docker_run::FORMAT,
    probe::FORMAT,
    test_run::FORMAT,
    ranks::FORMAT.repeats(),
    traceback::FORMAT.repeats(),
    cpp_exception::FORMAT.repeats(),
    glog::FORMAT.repeats(),
    nvidia_smi::FORMAT,
    nvidia_smi_query::FORMAT,
    nvcc::FORMAT,
    cuobjdump::FORMAT,
    collect_env::FORMAT,
    package_list::FORMAT,
    cudnn_header::FORMAT,
    variables::FORMAT,
    image_tag::FORMAT,
    wheel::FORMAT.repeats(),
    path::FORMAT.repeats(),
    soname::FORMAT.repeats(),
    error_code::FORMAT.repeats(),
    error_line::FORMAT,
    progress::FORMAT,
    issue_form::FORMAT,
    prose::FORMAT,
    gpu_mention::FORMAT,
    platform::FORMAT,
    platform::MARKS,
];
