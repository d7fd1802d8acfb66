//! The way in for a library's user: feed inputs, get a report.

use std::io::{self, Read};

use logdoc_rules::fact::Key;

use crate::InvalidValue;
use crate::compat::Pin;
use crate::diagnose::diagnose;
use crate::digest::Digest;
use crate::extract::observation::{Fact, Quote, Standing};
use crate::input::{Loss, texts};
use crate::knowledge::normal_name;
use crate::pipeline::Pipeline;
use crate::report::Report;
use crate::rules::Rules;

/// The texts whose ends are read closely. People paste a few, and a CI run has dozens; thousands come from a machine.
const MOST_READ_CLOSELY: usize = 256;

/// Analyses one or more texts that describe one machine.
///
/// ```
/// let mut analyzer = logdoc::Analyzer::new();
/// analyzer.assume("gpu", "RTX 5090")?;
/// analyzer.assume("torch", "2.4.0+cu121")?;
/// let log = "RuntimeError: CUDA error: no kernel image is available for execution on the device";
/// analyzer.read("crash.log", log.as_bytes())?;
/// assert_eq!(analyzer.finish().incidents[0].causes[0].id, "arch.gpu-too-new");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Analyzer {
    rules: Rules,
    pipeline: Pipeline,
    digest: Digest,
    /// The name of each text. An archive has several.
    files: Vec<String>,
    /// What could not be read, by name.
    losses: Vec<(String, Loss)>,
}

impl Default for Analyzer {
    fn default() -> Self {
        Self::new()
    }
}

impl Analyzer {
    /// An analyzer that works on the calling thread.
    pub fn new() -> Self {
        Self::with_threads(1)
    }

    /// An analyzer that scans large inputs on up to `threads` threads. The report does not depend on how many.
    pub fn with_threads(threads: usize) -> Self {
        Self::with_rules(&Rules::default(), threads)
    }

    /// Like [`Self::with_threads`], with a site's own rules.
    pub fn with_rules(rules: &Rules, threads: usize) -> Self {
        let (digest, files, losses) = Default::default();
        Self { rules: rules.clone(), pipeline: Pipeline::new(threads), digest, files, losses }
    }

    /// States a fact that the text lacks, or overrules one that it has: `gpu` and `A100`, or a package and its version.
    ///
    /// # Errors
    /// Where `name` is neither a fact nor a known package, or `value` is not one that it can have.
    pub fn assume(&mut self, name: &str, value: &str) -> Result<(), InvalidValue> {
        let knowledge = self.rules.knowledge();
        let (key, package) = match Key::named(name).filter(|key| *key != Key::PackageVersion) {
            Some(key) => (key, String::new()),
            None if knowledge.is_package_name(&normal_name(name)) => (Key::PackageVersion, normal_name(name)),
            None => {
                let names = Key::ALL.iter().map(|key| key.as_str()).chain(knowledge.package_names());
                return Err(InvalidValue::new(
                    format!("`{name}` is neither a fact nor a known package"),
                    crate::knowledge::nearest(name, names.map(|it| (it, it))),
                ));
            }
        };
        if key == Key::Gpu && knowledge.gpus().resolve(value).is_empty() {
            let message = format!("the database has no GPU called `{value}`; give its `capability` instead");
            return Err(InvalidValue::new(message, knowledge.gpus().nearest(value)));
        }
        let invalid =
            || InvalidValue::new(format!("`{value}` is not a valid value for `{name}`"), Vec::new());
        let value = key.kind().read(value).ok_or_else(invalid)?;
        self.digest
            .add_fact(Fact { name: package, ..Fact::new(key, value, Standing::Assumed, Quote::default()) });
        Ok(())
    }

    pub(crate) fn keep_within(&mut self, pins: &[Pin]) {
        self.digest.pins = pins.to_vec();
    }

    /// Reads one input, in bounded memory. It may be compressed or an archive. Reports use `name` where there are
    /// several texts, and in notes on what could not be read.
    ///
    /// # Errors
    /// Only those of `input` itself. What was read before one still counts.
    pub fn read(&mut self, name: &str, input: impl Read) -> io::Result<()> {
        let Self { rules, pipeline, digest, files, losses } = self;
        let mut not_text = Vec::new();
        let (lost, result) = texts(name, input, &mut |name, text| {
            digest.start_file(files.len());
            let closely = files.len() < MOST_READ_CLOSELY;
            files.push(name.into());
            let loss = pipeline.read(text, rules.extractor(), closely, |extract| digest.fold(extract));
            not_text.extend(loss.map(|loss| (name.into(), loss)));
        });
        // Where unpacking failed, that is why there is no text.
        not_text.retain(|_| lost.is_empty());
        losses.extend(lost.into_iter().chain(not_text));
        result
    }

    /// The diagnosis of everything read.
    pub fn finish(self) -> Report {
        diagnose(self.rules.knowledge(), &self.digest, &self.files, &self.losses)
    }
}
