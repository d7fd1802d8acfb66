//! A project's own limit on the versions of a package, which no repair may cross.

use std::fmt;

use logdoc_rules::range::Range;
use logdoc_rules::version::Version;

use crate::check::Spec;

#[derive(Clone, Debug)]
pub struct Pin {
    /// A distribution's normalised name, or `python`.
    pub name: String,
    pub range: Range,
}

impl Pin {
    /// Adds a requirement to `pins`, which hold one entry a name.
    pub fn add(pins: &mut Vec<Self>, requirement: &str) -> Result<(), String> {
        let Spec { name, mut range, .. } = Spec::parse(requirement)?;
        let earlier = pins.iter().position(|it| it.name == name);
        if let Some(at) = earlier {
            range = pins[at].range.and(&range);
        }
        if range.is_empty() {
            return Err(format!("no version meets {name}{range}"));
        }
        pins.retain(|it| it.name != name);
        pins.push(Self { name, range });
        Ok(())
    }

    pub fn is_python(&self) -> bool {
        self.name == "python"
    }

    /// Whether `version` is outside it. One that is given to its minor number stands for each of its patches.
    pub fn excludes_all_of(&self, version: &Version) -> bool {
        match version.precision() {
            3.. => !self.range.contains(version),
            _ => self.range.and(&Range::series(version)).is_empty(),
        }
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, self.range)
    }
}
