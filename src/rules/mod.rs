//! A site's own patterns, laid over the built-in ones. `docs/patterns.md` describes the files.
//!
//! ```
//! let file = r#"format = 1
//! [[signature]]
//! id = "site.scratch-purged"
//! match = 'scratch lease expired'
//! role = "error"
//! suggests = { "data.file-missing" = 3 }
//! source = "our storage manual"
//! examples = ["stage-in: scratch lease expired"]
//! "#;
//! let rules = logdoc::rules::Rules::compile([("site.toml", file)])?;
//! assert!(rules.test().failures.is_empty());
//! let mut analyzer = logdoc::Analyzer::with_rules(&rules, 1);
//! analyzer.read("job.log", "stage-in: scratch lease expired".as_bytes())?;
//! assert_eq!(analyzer.finish().incidents[0].causes[0].id, "data.file-missing");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cases;

use std::fmt;
use std::sync::{Arc, LazyLock};

use logdoc_rules::case::Case;
use logdoc_rules::compile::{self, Compiled, Row, compile_over};

use crate::extract::Extractor;
use crate::knowledge::Knowledge;

/// Compiled patterns. A clone shares them, and the default is the built-in ones.
#[derive(Clone)]
pub struct Rules(Arc<Shared>);

struct Shared {
    extractor: Extractor,
    /// Where the files' own signatures stand. They come first among all.
    signatures: Vec<Row<()>>,
    cases: Vec<Row<Case>>,
}

/// A fault in a pattern file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The file's name, as it was given.
    pub file: String,
    /// The line of the fault, or of the row that holds it.
    pub line: usize,
    /// What is wrong.
    pub message: String,
}

/// Why some files do not compile.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InvalidRules {
    /// In the order of the files and their lines.
    pub problems: Vec<Problem>,
}

/// The outcome of [`Rules::test`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tested {
    /// How many signatures had their examples run.
    pub signatures: usize,
    /// How many cases were run.
    pub cases: usize,
    /// Each expectation that was not met.
    pub failures: Vec<Problem>,
}

impl Default for Rules {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Rules> = LazyLock::new(|| {
            let extractor = Extractor::new(Knowledge::built_in().clone());
            Rules(Arc::new(Shared { extractor, signatures: Vec::new(), cases: Vec::new() }))
        });
        BUILT_IN.clone()
    }
}

impl Rules {
    /// Compiles files given as (name, text) over the built-in patterns. A row replaces the one with its id.
    ///
    /// # Errors
    /// Every fault found, each with its file and line.
    pub fn compile(
        files: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Result<Self, InvalidRules> {
        let files: Vec<_> = files.into_iter().map(|(name, text)| (name.into(), text.into())).collect();
        let public = |compile::Problem { file, line, message }| Problem { file, line, message };
        let Compiled { rules, signatures, cases } = compile_over(Knowledge::built_in_rules(), &files)
            .map_err(|problems| InvalidRules { problems: problems.into_iter().map(public).collect() })?;
        let extractor = Extractor::new(Arc::new(Knowledge::new(rules)));
        Ok(Self(Arc::new(Shared { extractor, signatures, cases })))
    }

    /// Runs the examples and cases of the files that these were compiled from.
    pub fn test(&self) -> Tested {
        fn at<T>(row: &Row<T>, messages: Vec<String>) -> impl Iterator<Item = Problem> {
            messages.into_iter().map(|message| Problem { file: row.file.clone(), line: row.line, message })
        }
        let Shared { extractor, signatures, cases } = &*self.0;
        let examples =
            signatures.iter().enumerate().flat_map(|(index, row)| at(row, extractor.try_examples(index)));
        let failures =
            examples.chain(cases.iter().flat_map(|case| at(case, cases::run(self, case)))).collect();
        Tested { signatures: signatures.len(), cases: cases.len(), failures }
    }

    /// The id of every cause, a site's own among them.
    pub fn cause_ids(&self) -> impl Iterator<Item = &str> {
        self.knowledge().cause_ids()
    }

    pub(crate) fn extractor(&self) -> &Extractor {
        &self.0.extractor
    }

    pub(crate) fn knowledge(&self) -> &Knowledge {
        &self.0.extractor.knowledge
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rules").finish_non_exhaustive()
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.message)
    }
}

impl fmt::Display for InvalidRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for InvalidRules {}
