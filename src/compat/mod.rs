//! Checks the parts of a set-up against each other and the database, and searches for repairs.
//!
//! A diagnosis and `logdoc check` differ only in where their [`Setup`] comes from.

mod case;
mod finding;
mod installed;
mod pin;
mod relations;
mod setup;
pub mod solver;

pub use case::Case;
pub use finding::{Finding, Lever};
pub use installed::{Clues, Installed};
pub use pin::Pin;
pub use relations::{all_findings, findings};
pub use setup::{Gpu, Known, Setup};
