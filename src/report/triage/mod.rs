//! A triage for people and CI systems. `outline` says what it holds, and one module a format lays it out.

mod html;
mod junit;
mod markdown;
mod outline;
mod text;
mod wording;

/// What a triage's text or Markdown lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// Each group of logs that have one failure.
    #[default]
    Problems,
    /// Each failed test, with its groups.
    Tests,
}
