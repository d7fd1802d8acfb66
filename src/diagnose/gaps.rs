//! Notes on what the report could not see: text that is cut off, or that could not be read.

use super::sighting::Sighting;
use crate::digest::Digest;
use crate::extract::Cut;
use crate::input::Loss;

const MOST_LOSSES: usize = 5;

/// Whether a failure may lie in text that is missing, so that finding none shows nothing.
pub fn hide_the_end(digest: &Digest, losses: &[(String, Loss)]) -> bool {
    losses.iter().any(|(_, it)| it.hides_text())
        || digest.cuts.iter().any(|(_, it)| matches!(it, Cut::EndsInLine | Cut::Announced))
}

pub fn notes(
    digest: &Digest,
    files: &[String],
    losses: &[(String, Loss)],
    groups: &[Vec<Sighting>],
) -> Vec<String> {
    let called = |name: &str| {
        let is_all = name.is_empty() || files.len() + losses.len() <= 2 && files.iter().all(|it| it == name);
        if is_all { "The input".into() } else { name.to_string() }
    };
    let (mut grave, slight): (Vec<_>, Vec<_>) = losses.iter().partition(|(_, it)| it.hides_text());
    grave.extend(slight);
    let mut notes: Vec<_> =
        grave.iter().take(MOST_LOSSES).map(|(name, it)| it.describe(&called(name))).collect();
    if let Some(more @ 1..) = losses.len().checked_sub(MOST_LOSSES) {
        notes.push(format!("{more} more files are empty, binary or not read whole."));
    }
    let mut exceptions = groups.iter().flatten().flat_map(|it| it.seen.item.exceptions());
    let cut_off = exceptions.find(|it| it.is_cut).map(|it| it.quote.place.line);
    notes.extend(cut_off.map(|line| {
        format!("The traceback at line {line} is cut off before its last line, which names the error.")
    }));
    let is_told = cut_off.is_some() || losses.iter().any(|(_, it)| it.hides_text());
    for (file, cut) in digest.cuts.iter().filter(|(_, cut)| !(is_told && *cut == Cut::EndsInLine)) {
        let what = match cut {
            Cut::StartsInTraceback => {
                "is cut: it starts inside a traceback. An earlier error may be missing."
            }
            Cut::StartsInLine => {
                "is cut: it starts in the middle of a line. An earlier error may be missing."
            }
            Cut::EndsInLine => {
                "seems cut: it ends in the middle of a line. What ended the job may be missing."
            }
            Cut::Announced => "is cut: the service that stored it says that it dropped some of the output.",
        };
        notes.push(format!("{} {what}", called(&files[*file])));
    }
    notes
}
