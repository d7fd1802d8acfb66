//! Writes a triage in the format that was asked for.

use std::io::{self, Write};

use logdoc::triage::Triage;

use super::arguments::{self, Format};
use super::store::write_whole;

fn write_as(triage: &Triage, arguments: &arguments::Triage, out: &mut dyn Write) -> io::Result<()> {
    match arguments.format {
        Format::Json => out.write_all(triage.to_json().as_bytes()),
        Format::Jsonl => triage.json_lines().try_for_each(|line| out.write_all(line.as_bytes())),
    }?;
    out.flush()
}

pub fn write(triage: &Triage, arguments: &arguments::Triage) -> Result<(), String> {
    let Some(path) = &arguments.output else {
        return match write_as(triage, arguments, &mut io::BufWriter::new(io::stdout().lock())) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(format!("cannot write the result: {error}"))
            }
            _ => Ok(()),
        };
    };
    write_whole(path, |file| write_as(triage, arguments, file))
        .map_err(|error| format!("cannot write {}: {error}", path.display()))
}
