//! `logdoc generate`: manual pages and shell completions, made from the flags so that they cannot differ.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Command, CommandFactory, Subcommand};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::Arguments;
use super::terminal::{stream_out, unwritable};

const EXIT_STATUS: &str = "0 when the command ran, whatever it found; 1 when --fail-on is met, check finds a \
    conflict or test-rules a fault; 2 for wrong usage or input that cannot be read.";

#[derive(Subcommand)]
pub enum Generate {
    /// Print a shell's completion script
    Completions {
        /// The shell that will load it
        shell: Shell,
    },
    /// Write a manual page for each command
    Man {
        /// Where to write them, such as ~/.local/share/man/man1; it is made if need be
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

pub fn run(what: &Generate) -> Result<(), String> {
    match what {
        Generate::Completions { shell } => {
            // The generator panics if a write fails, and a closed pipe is no error.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "logdoc", &mut script);
            stream_out(|stdout| stdout.write_all(&script))
        }
        Generate::Man { folder } => {
            let mut command = Arguments::command().disable_help_subcommand(true);
            command.build();
            let written = std::fs::create_dir_all(folder).and_then(|()| write_pages(&command, folder));
            written.map_err(|error| unwritable(folder, &error))
        }
    }
}

fn write_pages(command: &Command, folder: &Path) -> io::Result<()> {
    let man = Man::new(command.clone()).source(concat!("logdoc ", env!("CARGO_PKG_VERSION")));
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    page.write_all(synopsis(command).render().as_bytes())?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;
    if command.has_subcommands() {
        man.render_subcommands_section(&mut page)?;
    }
    page.write_all(closing_sections(command).render().as_bytes())?;
    std::fs::write(folder.join(man.get_filename()), page)?;
    command.get_subcommands().try_for_each(|subcommand| write_pages(subcommand, folder))
}

/// The generator's own synopsis shows no option's value.
fn synopsis(command: &Command) -> Roff {
    let (usage, mut roff) = (command.clone().render_usage().to_string(), Roff::new());
    unfilled_section(&mut roff, "SYNOPSIS", usage.trim_start_matches("Usage:"));
    roff
}

/// A section whose lines stay apart.
fn unfilled_section(roff: &mut Roff, heading: &str, text: &str) {
    roff.control("SH", [heading]).control("nf", []);
    for line in text.trim().lines() {
        roff.text([roman(line.trim())]);
    }
    roff.control("fi", []);
}

/// The generator's own section for the examples would run their lines together.
fn closing_sections(command: &Command) -> Roff {
    let mut roff = Roff::new();
    roff.control("SH", ["EXIT STATUS"]).text([roman(EXIT_STATUS)]);
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let (notes, examples) = help.split_once("Examples:").unwrap_or((&help, ""));
    if !notes.is_empty() {
        roff.control("SH", ["NOTES"]).text([roman(notes.trim())]);
    }
    if !examples.is_empty() {
        unfilled_section(&mut roff, "EXAMPLES", examples);
    }
    roff
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_has_a_page_with_its_flags() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().join("man/man1");
        run(&Generate::Man { folder: folder.clone() }).unwrap();
        let page = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap().replace("\\-", "-");
        assert!(page("logdoc.1").contains("\nlogdoc explain xid 79\n"));
        assert!(page("logdoc-serve.1").contains("\nlogdoc serve --config <FILE>\n"));
        for command in Arguments::command().get_subcommands() {
            let page = page(&format!("logdoc-{}.1", command.get_name()));
            let shown = command.get_arguments().filter(|it| !it.is_hide_set());
            for flag in shown.filter_map(|it| it.get_long()) {
                assert!(page.contains(&format!("--{flag}")), "{command} lacks --{flag}");
            }
        }
    }

    #[test]
    fn a_folder_that_cannot_be_made_is_named() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let error = run(&Generate::Man { folder: file.path().into() }).unwrap_err();
        assert!(error.starts_with(&format!("cannot write {}", file.path().display())), "{error}");
    }
}
