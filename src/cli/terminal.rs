//! Standard input, output and error.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use logdoc::report::{TextStyle, inert, inert_json};
use serde::Serialize;

use super::arguments::Format;

/// Lines longer than this are hard to read, however wide the terminal.
const WIDEST: usize = 120;

pub type Input = Box<dyn Read + Send>;

/// The files that were named, or else standard input.
pub fn inputs(files: &[PathBuf]) -> Vec<PathBuf> {
    if files.is_empty() { vec!["-".into()] } else { files.to_vec() }
}

pub fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("cannot read {}: {error}", name_of(path))
}

pub fn unwritable(path: &Path, error: &io::Error) -> String {
    format!("cannot write {}: {error}", path.display())
}

/// Refuses, before any work is done, an output that is one of `inputs` or cannot be written.
pub fn check_output(output: &Path, inputs: &[PathBuf]) -> Result<(), String> {
    let real =
        |path: &Path| if path == Path::new("-") { Path::new("/dev/stdin") } else { path }.canonicalize().ok();
    let existing = real(output).filter(|it| it.is_file());
    if existing.is_some() && inputs.iter().any(|path| real(path) == existing) {
        return Err(format!("--output {} would overwrite an input", output.display()));
    }
    let was_there = output.symlink_metadata().is_ok();
    let opened = File::options().append(true).create(true).open(output).map(drop);
    opened
        .and_then(|()| if was_there { Ok(()) } else { std::fs::remove_file(output) })
        .map_err(|error| unwritable(output, &error))
}

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> io::Result<Input> {
    if path == Path::new("-") {
        // With a larger pipe the writer and logdoc wake each other less often. Any other input refuses.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(io::stdin(), 1 << 20);
        return Ok(Box::new(io::stdin()));
    }
    if path.is_dir() {
        return Err(io::Error::other(format!(
            "it is a directory; name the files in it, as in {}",
            path.join("*.log").display()
        )));
    }
    Ok(Box::new(File::open(path)?))
}

pub fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}

/// Tells someone who ran `logdoc` alone what it is waiting for.
pub fn hint_if_interactive(path: &Path) {
    if path == Path::new("-") && io::stdin().is_terminal() {
        let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
        say(&format!("Paste the failing command's whole output, then press {end}."));
        say("The output of `nvidia-smi` and `python -m torch.utils.collect_env` or `pip list` helps too.");
        say("To read a file instead: logdoc crash.log");
    }
}

/// Writes a line to standard error. If that is closed too, there is nobody left to tell.
pub fn say(message: &str) {
    let _ = writeln!(io::stderr(), "{}", inert(message));
}

pub fn text_style() -> TextStyle {
    let mut style = TextStyle::default();
    let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let actual = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    style.width = asked.or_else(actual).map_or(style.width, |width| width.min(WIDEST));
    style.colour = io::stdout().is_terminal() && AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    style
}

pub fn print(
    format: Format,
    result: &impl Serialize,
    text: impl FnOnce(TextStyle) -> String,
) -> Result<(), String> {
    let output = match format {
        Format::Text => text(text_style()),
        Format::Json => {
            inert_json(&serde_json::to_string_pretty(result).map_err(|error| error.to_string())?) + "\n"
        }
    };
    write_out(&output)
}

pub fn write_out(output: &str) -> Result<(), String> {
    stream_out(|stdout| stdout.write_all(output.as_bytes()))
}

/// A reader that has closed the pipe has all that it wants.
pub fn stream_out(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    let mut stdout = io::BufWriter::new(AutoStream::always(io::stdout().lock()));
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the result: {error}"))
        }
        _ => Ok(()),
    }
}
