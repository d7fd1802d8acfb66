//! Rules in the form that logdoc embeds. A log needs a few of the thousands of rows, so each is decoded on first use.

use serde::{Deserialize, Serialize};

use crate::Rules;
use crate::rarity::Common;
use crate::wordings::Wordings;

/// Rows encoded one after another.
#[derive(Default, Serialize, Deserialize)]
pub struct Encoded<'a> {
    /// The rows.
    pub bytes: &'a [u8],
    /// Where each ends.
    pub ends: Vec<usize>,
}

/// A literal that the scanner looks for.
#[derive(Serialize, Deserialize)]
pub struct Anchor<'a> {
    /// In lower case.
    pub text: &'a str,
    /// The index of its signature.
    pub signature: usize,
}

/// What [`pack`] writes.
#[derive(Serialize, Deserialize)]
pub struct Packed<'a> {
    /// The [`Rules`] without the signatures, causes and tables.
    pub rest: &'a [u8],
    /// The names of the database's packages, which the scanner needs before anything needs the rest.
    pub packages: Vec<String>,
    /// The signatures.
    #[serde(borrow)]
    pub signatures: Encoded<'a>,
    /// Their anchors, as a `Vec<Anchor>`.
    pub anchors: &'a [u8],
    /// The pieces of those, in order, each as eight little-endian bytes.
    pub pieces: &'a [u8],
    /// Their [`Wordings`].
    pub wordings: &'a [u8],
    /// The causes.
    pub causes: Encoded<'a>,
    /// Each cause's id.
    pub cause_ids: Vec<String>,
    /// The tables.
    pub tables: Encoded<'a>,
    /// The names of each table's columns.
    pub columns: Vec<Vec<String>>,
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("every row has a length that is known")
}

fn encode_each<T: Serialize>(rows: &[T]) -> (Vec<u8>, Vec<usize>) {
    let mut bytes = Vec::new();
    let mut end_of = |row| {
        bytes.extend(encode(row));
        bytes.len()
    };
    let ends = rows.iter().map(&mut end_of).collect();
    (bytes, ends)
}

/// The bytes that decode as a [`Packed`].
pub fn pack(mut rules: Rules) -> Vec<u8> {
    let (signatures, causes, tables) = (
        std::mem::take(&mut rules.signatures),
        std::mem::take(&mut rules.causes),
        std::mem::take(&mut rules.tables),
    );
    let texts = || {
        signatures
            .iter()
            .enumerate()
            .flat_map(|(index, row)| row.anchors.iter().map(move |it| (index, it.as_str())))
    };
    let common = Common::new(texts().map(|(_, text)| text));
    let anchor = |(signature, text)| Anchor { text, signature };
    let pieces = crate::pieces::of(texts().map(|(_, text)| text).enumerate(), &common);
    let encoded = [encode_each(&signatures), encode_each(&causes), encode_each(&tables)];
    let [signature_rows, cause_rows, table_rows] =
        encoded.each_ref().map(|(bytes, ends)| Encoded { bytes, ends: ends.clone() });
    encode(&Packed {
        rest: &encode(&rules),
        packages: rules.database.packages.iter().map(|it| it.name.clone()).collect(),
        signatures: signature_rows,
        anchors: &encode(&texts().map(anchor).collect::<Vec<_>>()),
        pieces: &pieces.iter().flat_map(|it| it.0.to_le_bytes()).collect::<Vec<_>>(),
        wordings: &encode(&Wordings::new(&signatures)),
        causes: cause_rows,
        cause_ids: causes.iter().map(|it| it.id.clone()).collect(),
        tables: table_rows,
        columns: tables.iter().map(|it| it.columns.keys().cloned().collect()).collect(),
    })
}
