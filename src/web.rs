//! What the page in `web/` needs beyond the public items. It may change in any release.

use std::collections::BTreeSet;
use std::io::{self, Read};

use logdoc_rules::fact::Key;
use serde::Serialize;

pub use crate::check::releases::{Cell, Row, releases};
use crate::knowledge::Knowledge;

/// Passes each text of `input` to `visit`, with the name and the lines that a report gives it.
pub fn texts(name: &str, input: impl Read, mut visit: impl FnMut(&str, &mut dyn Read)) -> io::Result<()> {
    crate::input::texts(name, input, &mut visit).1
}

/// The names that a form can offer.
#[derive(Serialize)]
pub struct Catalogue {
    gpus: BTreeSet<&'static str>,
    /// Those that `Analyzer::assume` takes, other than packages.
    facts: Vec<&'static str>,
    /// The name and title of each package that has builds for CUDA.
    packages: Vec<(&'static str, &'static str)>,
    date: &'static str,
}

pub fn catalogue() -> Catalogue {
    let database = Knowledge::built_in().database();
    let packages = database.packages.iter().filter(|it| database.builds_of(it).any(|it| it.cuda.is_some()));
    Catalogue {
        gpus: database.chips.iter().flat_map(|chip| &chip.gpus).map(|it| it.name.as_str()).collect(),
        facts: Key::ALL.iter().filter(|key| **key != Key::PackageVersion).map(|key| key.as_str()).collect(),
        packages: packages.map(|it| (it.name.as_str(), it.title.as_str())).collect(),
        date: &database.date,
    }
}
