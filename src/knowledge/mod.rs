//! The compiled contents of `patterns/`, built once and shared by every analysis.

pub mod gpu_names;
mod matcher;
mod shelf;
mod suggestions;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use logdoc_rules::Rules;
use logdoc_rules::cause::Cause;
use logdoc_rules::database::{Database, Package};
use logdoc_rules::fact::Relation;
use logdoc_rules::lookup::Table;
use logdoc_rules::packed::{Anchor, Packed, pack};
use logdoc_rules::pieces::Piece;
use logdoc_rules::signature::Signature;
use logdoc_rules::wordings::Wordings;
use regex_automata::meta::Regex;

use gpu_names::GpuNames;
use matcher::Matcher;
use shelf::{Bytes, Shelf, decode};
pub use suggestions::{nearest, neighbours};

static EMBEDDED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rules.bin"));

pub struct Knowledge {
    /// Without the rows that are on shelves.
    rest: (Bytes, OnceLock<Rules>),
    /// The names of the `[[package]]` rows.
    pub tracked: Vec<String>,
    pub signatures: Shelf<Signature>,
    pub causes: Shelf<Cause>,
    cause_ids: Vec<String>,
    tables: Shelf<Table>,
    /// The names of each table's columns.
    columns: Vec<Vec<String>>,
    anchors: Bytes,
    pieces: Bytes,
    wordings: (Bytes, OnceLock<Wordings>),
    matchers: Vec<Matcher>,
    gpu_names: OnceLock<GpuNames>,
    /// Every name that is taken for a package's without a list around it, with the index of its `[[package]]` row.
    package_names: OnceLock<BTreeMap<String, Option<usize>>>,
}

impl Knowledge {
    pub fn built_in() -> &'static Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Knowledge>> =
            LazyLock::new(|| Arc::new(Knowledge::unpack(EMBEDDED, Bytes::Borrowed)));
        &BUILT_IN
    }

    pub fn built_in_rules() -> Rules {
        let Self { rest, signatures, causes, tables, .. } = Self::unpack(EMBEDDED, Bytes::Borrowed);
        Rules {
            signatures: signatures.to_vec(),
            causes: causes.to_vec(),
            tables: tables.to_vec(),
            ..decode(&rest.0)
        }
    }

    pub fn new(rules: Rules) -> Self {
        Self::unpack(&pack(rules), |part| part.to_vec().into())
    }

    fn unpack<'a>(bytes: &'a [u8], keep: impl Fn(&'a [u8]) -> Bytes + Copy) -> Self {
        let Packed {
            rest,
            packages,
            signatures,
            anchors,
            pieces,
            wordings,
            causes,
            cause_ids,
            tables,
            columns,
        } = decode(bytes);
        Self {
            rest: (keep(rest), OnceLock::new()),
            tracked: packages,
            matchers: signatures.ends.iter().map(|_| Matcher::default()).collect(),
            signatures: Shelf::new(signatures, keep),
            causes: Shelf::new(causes, keep),
            cause_ids,
            tables: Shelf::new(tables, keep),
            columns,
            anchors: keep(anchors),
            pieces: keep(pieces),
            wordings: (keep(wordings), OnceLock::new()),
            gpu_names: OnceLock::new(),
            package_names: OnceLock::new(),
        }
    }

    pub fn rules(&self) -> &Rules {
        self.rest.1.get_or_init(|| decode(&self.rest.0))
    }

    pub fn database(&self) -> &Database {
        &self.rules().database
    }

    pub fn signature(&self, index: usize) -> &Signature {
        self.signatures.get(index)
    }

    pub fn anchors(&self) -> Vec<Anchor<'_>> {
        decode(&self.anchors)
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece> {
        self.pieces.as_chunks().0.iter().map(|bytes| Piece(u64::from_le_bytes(*bytes)))
    }

    pub fn tables_with(&self, column: &str) -> impl Iterator<Item = &Table> {
        let has_it = move |index: &usize| self.columns[*index].iter().any(|it| it == column);
        (0..self.tables.len()).filter(has_it).map(|index| self.tables.get(index))
    }

    pub fn regex(&self, index: usize) -> &Regex {
        self.matchers[index].regex(&self.signature(index).pattern)
    }

    pub fn cause_ids(&self) -> impl Iterator<Item = &str> {
        self.cause_ids.iter().map(String::as_str)
    }

    pub fn cause(&self, id: &str) -> Option<&Cause> {
        Some(self.causes.get(self.cause_ids.iter().position(|it| it == id)?))
    }

    /// The cause that a broken relation amounts to.
    pub fn cause_of(&self, relation: Relation) -> Option<&Cause> {
        self.causes.iter().find(|cause| cause.conflicts.contains(&relation))
    }

    pub fn gpus(&self) -> &GpuNames {
        self.gpu_names.get_or_init(|| GpuNames::new(&self.database().chips))
    }

    pub fn wordings(&self) -> &Wordings {
        self.wordings.1.get_or_init(|| decode(&self.wordings.0))
    }

    fn packages(&self) -> &BTreeMap<String, Option<usize>> {
        self.package_names.get_or_init(|| {
            let database = self.database();
            let others = database.distributions.iter().flat_map(|row| &row.names).map(|name| (name, None));
            let own = database.packages.iter().enumerate().flat_map(|(index, package)| {
                let distributions = database.builds_of(package).flat_map(|build| &build.distributions);
                distributions
                    .chain(&package.aliases)
                    .chain([&package.name])
                    .map(move |name| (name, Some(index)))
            });
            others.chain(own).map(|(name, index)| (name.clone(), index)).collect()
        })
    }

    /// The package that a distribution installs: CuPy for `cupy-cuda12x`.
    pub fn package_of(&self, distribution: &str) -> Option<&Package> {
        Some(&self.database().packages[(*self.packages().get(distribution)?)?])
    }

    pub fn package_names(&self) -> impl Iterator<Item = &str> {
        self.packages().keys().map(String::as_str)
    }

    /// Whether the database, or a table's `distribution` column, has the name.
    pub fn knows_distribution(&self, name: &str) -> bool {
        let name = normal_name(name);
        let mut cells = self
            .tables_with("distribution")
            .flat_map(|it| &it.rows)
            .filter_map(|row| row.cells.get("distribution"));
        self.is_package_name(&name) || cells.any(|cell| normal_name(cell) == name)
    }

    pub fn is_package_name(&self, name: &str) -> bool {
        self.packages().contains_key(name)
    }
}

/// A distribution's name as PyPI normalises it. Conda and people call torch `pytorch`.
pub fn normal_name(name: &str) -> String {
    let name = name.to_ascii_lowercase().replace(['_', '.'], "-");
    if name == "pytorch" { "torch".into() } else { name }
}

#[cfg(test)]
mod tests {
    use super::Knowledge;

    fn nearest(text: &str) -> Option<&'static str> {
        let knowledge = Knowledge::built_in();
        Some(&knowledge.signature(knowledge.wordings().nearest(text)?).id)
    }

    #[test]
    fn a_reworded_error_finds_its_signature_and_a_few_common_words_find_none() {
        assert_eq!(
            nearest("FATAL: no kernel image is available for execution on this card"),
            Some("cuda.no-kernel-image")
        );
        assert_eq!(nearest("error: the widget is not available on the device"), None);
    }
}
