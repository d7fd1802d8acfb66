//! The set-up that a caller asks about.

use std::io::{self, Read};

use logdoc_rules::database::Platform;
use logdoc_rules::value::{Kind, Value};
use logdoc_rules::version::Version;

use super::spec::{Requirements, Spec};
use crate::InvalidValue;
use crate::redact::masked_text;

/// No requirements file is larger, even with hashes.
const MOST_BYTES: u64 = 16 << 20;

/// A set-up to check. Whatever is left out is not checked.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub(super) gpus: Vec<String>,
    pub(super) driver: Option<Version>,
    pub(super) toolkit: Option<Version>,
    pub(super) cudnn: Option<Version>,
    pub(super) python: Option<Version>,
    pub(super) gcc: Option<Version>,
    pub(super) os: Option<String>,
    pub(super) installer: Option<String>,
    pub(super) distro: Option<String>,
    /// Each with its environment marker.
    pub(super) specs: Vec<(Spec, Option<String>)>,
    pub(super) notes: Vec<String>,
}

impl Request {
    /// An empty request, for Linux.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives `gpu` (once for each), `driver`, `toolkit`, `cudnn`, `python`, `gcc` or `os`; or, to shape the
    /// commands of a fix, `installer` or `distro`.
    ///
    /// # Errors
    /// For another name, or a value that it cannot have. A GPU or release that the database lacks is no error.
    pub fn set(&mut self, name: &str, value: &str) -> Result<&mut Self, InvalidValue> {
        let invalid = |example: &str| {
            InvalidValue::new(
                format!("`{value}` is not a valid {name}; give one such as {example}"),
                Vec::new(),
            )
        };
        let version = |kind: Kind, least: usize, example| match kind.read(value) {
            Some(Value::Version(version)) if version.precision() >= least => Ok(Some(version)),
            _ => Err(invalid(example)),
        };
        let word = |kind: Kind, example| {
            kind.read(value).map(|it| Some(it.to_string())).ok_or_else(|| invalid(example))
        };
        match name {
            "gpu" => self.gpus.push(value.trim().into()),
            "driver" => self.driver = version(Kind::Driver, 1, "535.104.05")?,
            "toolkit" => self.toolkit = version(Kind::Cuda, 2, "12.4")?,
            "cudnn" => self.cudnn = version(Kind::Cudnn, 1, "8.9.7")?,
            "python" => self.python = version(Kind::Version, 2, "3.12")?,
            "gcc" => self.gcc = version(Kind::Version, 1, "12.2")?,
            "os" => self.os = word(Kind::Os, "linux, windows, macos or wsl")?,
            "installer" => self.installer = word(Kind::Installer, "pip, uv or conda")?,
            "distro" => self.distro = Some(value.to_ascii_lowercase()),
            _ => return Err(InvalidValue::new(format!("a check has no fact called `{name}`"), Vec::new())),
        }
        Ok(self)
    }

    /// Adds a package, as pip takes it: `torch==2.4.0+cu121`, `jax[cuda12]>=0.5`.
    ///
    /// # Errors
    /// Where `spec` is not a requirement.
    pub fn require(&mut self, spec: &str) -> Result<&mut Self, InvalidValue> {
        self.specs.push((Spec::parse(spec).map_err(|why| InvalidValue::new(why, Vec::new()))?, None));
        Ok(self)
    }

    /// Adds the packages of a requirements file or of `pip freeze`. Lines that cannot be used are noted in the result.
    ///
    /// # Errors
    /// Those of `input`, and input that is not text, is too large or has no requirement in it.
    pub fn read_requirements(&mut self, name: &str, input: impl Read) -> io::Result<&mut Self> {
        let mut text = String::new();
        crate::input::decode(input).take(MOST_BYTES + 1).read_to_string(&mut text)?;
        let file = Requirements::parse(&text);
        if text.len() as u64 > MOST_BYTES || file.specs.is_empty() {
            let why = if file.specs.is_empty() {
                "it has no requirement such as torch==2.4.0"
            } else {
                "it is larger than 16 MiB"
            };
            return Err(io::Error::new(io::ErrorKind::InvalidData, why));
        }
        self.notes.extend(
            file.skipped
                .iter()
                .take(10)
                .map(|(line, why)| masked_text(format!("{name}:{line} was not checked: {why}."))),
        );
        if let Some(more @ 1..) = file.skipped.len().checked_sub(10) {
            self.notes.push(format!("More lines of {name} that were not checked: {more}."));
        }
        self.specs.extend(file.specs);
        Ok(self)
    }

    pub(super) fn platform(&self) -> Platform {
        self.os.as_deref().and_then(Platform::named).unwrap_or(Platform::Linux)
    }
}
