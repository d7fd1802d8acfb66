//! The rows of `patterns/`, and the compiler that validates them into [`Rules`].
//!
//! logdoc's build script runs the compiler and embeds the result, and `--rules` runs it over that. This crate is an internal part of
//! logdoc: the file formats are stable, its Rust interface is not.

#[macro_use]
mod spelling;

pub mod case;
pub mod cause;
pub mod compile;
pub mod condition;
pub mod database;
pub mod fact;
pub mod gpu_code;
pub mod lookup;
pub mod need;
pub mod packed;
pub mod pieces;
pub mod range;
pub mod rarity;
pub mod signature;
pub mod template;
pub mod value;
pub mod version;
pub mod wordings;

use serde::{Deserialize, Serialize};

/// The shortest literal that the scanner can look for.
pub const MIN_ANCHOR: usize = 8;

/// Every row, validated and with its references resolved.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Rules {
    /// What lines mean.
    pub signatures: Vec<signature::Signature>,
    /// What an error that no signature explains may mean.
    pub guesses: Vec<signature::Guess>,
    /// Values that follow from a log's own.
    pub tables: Vec<lookup::Table>,
    /// Sums of a log's amounts.
    pub figures: Vec<lookup::Figure>,
    /// What can be wrong.
    pub causes: Vec<cause::Cause>,
    /// What to ask for when a log lacks it, most useful first.
    pub questions: Vec<cause::Question>,
    /// How to change a system, most specific first.
    pub recipes: Vec<cause::Recipe>,
    /// What works with what.
    pub database: database::Database,
}
