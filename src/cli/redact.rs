//! `logdoc redact`.

use std::io;

use logdoc::{Redactor, Replaced};

use super::arguments::Redact;
use super::terminal::{inputs, name_of, open, say};

pub fn run(arguments: Redact) -> Result<(), String> {
    let mut redactor = Redactor::new();
    for path in inputs(&arguments.files) {
        match open(&path).and_then(|input| redactor.redact(input, io::stdout().lock())) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(()),
            result => result.map_err(|error| format!("cannot redact {}: {error}", name_of(&path)))?,
        }
    }
    let Replaced { secrets, users, hosts, addresses, emails, .. } = redactor.replaced();
    say(&format!(
        "Replaced: secrets {secrets}, user names {users}, hosts {hosts}, addresses {addresses}, e-mails {emails}. Read the log before you post it."
    ));
    Ok(())
}
