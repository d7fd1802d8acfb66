//! Draws from a regex a few literals, one of which is in every match.

use regex_syntax::hir::{Class, Hir, HirKind};

use crate::need::Need;

/// The most alternatives that adjacent choices are multiplied out to.
const MOST: usize = 8;
/// Beyond this length an anchor is rare enough, and fewer anchors are better than longer ones.
const LONG_ENOUGH: usize = 16;

type Literals = Vec<Vec<u8>>;

/// Lower-case literals, or none where some match needs no literal at all.
pub fn required(hir: &Hir) -> Vec<String> {
    let mut anchors: Vec<_> =
        best(hir).iter().map(|literal| String::from_utf8_lossy(literal).into_owned()).collect();
    anchors.sort();
    anchors.dedup();
    let all = anchors.clone();
    anchors.retain(|anchor| !all.iter().any(|other| other != anchor && anchor.contains(other.as_str())));
    anchors
}

/// Every literal that a match must hold, of those long enough to tell.
pub fn need(hir: &Hir) -> Need {
    let text = |literal: Vec<u8>| String::from_utf8(literal).ok().filter(|it| it.len() >= 3).map(Need::Text);
    let only = |part: &Hir| spellings(part).filter(|it| it.len() == 1).map(|mut it| it.remove(0));
    match hir.kind() {
        HirKind::Capture(group) => need(&group.sub),
        HirKind::Repetition(repeat) if repeat.min > 0 => need(&repeat.sub),
        HirKind::Alternation(branches) => {
            let each: Vec<_> = branches.iter().map(need).collect();
            if each.contains(&Need::default()) { Need::default() } else { Need::Any(each) }
        }
        HirKind::Concat(parts) => {
            let (mut all, mut run) = (Vec::new(), Vec::new());
            for part in parts {
                match only(part) {
                    Some(literal) => run.extend(literal),
                    None => all.extend(text(std::mem::take(&mut run)).into_iter().chain([need(part)])),
                }
            }
            all.extend(text(run));
            all.retain(|it| *it != Need::default());
            if all.len() == 1 { all.remove(0) } else { Need::All(all) }
        }
        _ => only(hir).and_then(text).unwrap_or_default(),
    }
}

fn best(hir: &Hir) -> Literals {
    match hir.kind() {
        HirKind::Capture(group) => best(&group.sub),
        HirKind::Repetition(repeat) if repeat.min > 0 => best(&repeat.sub),
        HirKind::Alternation(branches) => {
            let each: Vec<_> = branches.iter().map(best).collect();
            if each.iter().any(Vec::is_empty) { Vec::new() } else { each.concat() }
        }
        HirKind::Concat(parts) => {
            let mut choices: Vec<_> = parts.iter().map(best).collect();
            for start in 0..parts.len() {
                let mut run = vec![Vec::new()];
                for part in &parts[start..] {
                    let Some(longer) = spellings(part).and_then(|next| product(&run, &next)) else { break };
                    run = longer;
                    choices.push(trimmed(&run));
                }
            }
            choices.into_iter().max_by_key(merit).unwrap_or_default()
        }
        _ => spellings(hir).map(|literals| trimmed(&literals)).unwrap_or_default(),
    }
}

fn merit(literals: &Literals) -> (usize, isize, usize) {
    let shortest = literals.iter().map(Vec::len).min().unwrap_or(0);
    (shortest.min(LONG_ENOUGH), -(literals.len() as isize), shortest)
}

/// Anchors are sought before blanks are collapsed, and producers pad after punctuation and at the ends.
fn trimmed(literals: &Literals) -> Literals {
    let trim = |literal: &Vec<u8>| {
        let text = String::from_utf8_lossy(literal);
        let pieces = text.split_inclusive(". ").flat_map(|piece| piece.split_inclusive(": "));
        let longest = pieces.map(str::trim).max_by_key(|piece| piece.len()).unwrap_or_default();
        if longest.len() >= LONG_ENOUGH { longest.as_bytes().to_vec() } else { literal.clone() }
    };
    literals.iter().map(trim).collect()
}

/// Every text that `hir` matches, where there are few.
fn spellings(hir: &Hir) -> Option<Literals> {
    let mut literals = match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => vec![Vec::new()],
        HirKind::Literal(literal) => vec![literal.0.to_ascii_lowercase()],
        HirKind::Class(class) => {
            let bytes = match class {
                Class::Bytes(bytes) => bytes.clone(),
                Class::Unicode(chars) => chars.to_byte_class()?,
            };
            bytes
                .iter()
                .flat_map(|range| range.start()..=range.end())
                .map(|b| vec![b.to_ascii_lowercase()])
                .collect()
        }
        HirKind::Capture(group) => spellings(&group.sub)?,
        HirKind::Repetition(repeat) if repeat.max == Some(1) => {
            [spellings(&repeat.sub)?, vec![Vec::new()]].concat()
        }
        HirKind::Repetition(_) => return None,
        HirKind::Alternation(branches) => {
            branches.iter().map(spellings).collect::<Option<Vec<_>>>()?.concat()
        }
        HirKind::Concat(parts) => {
            parts.iter().try_fold(vec![Vec::new()], |run, part| product(&run, &spellings(part)?))?
        }
    };
    literals.sort();
    literals.dedup();
    (literals.len() <= MOST).then_some(literals)
}

fn product(heads: &Literals, tails: &Literals) -> Option<Literals> {
    (heads.len() * tails.len() <= MOST).then(|| {
        heads.iter().flat_map(|head| tails.iter().map(move |tail| [&head[..], tail].concat())).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(pattern: &str, expected: &[&str]) {
        assert_eq!(required(&super::super::signatures::parse(pattern).unwrap()), expected, "{pattern}");
    }

    #[test]
    fn the_longest_literal_is_the_anchor() {
        check(r"GPU \d+ has fallen off the bus", &["has fallen off the bus"]);
    }

    #[test]
    fn each_alternative_brings_its_own() {
        check(r"invalid device \w+|cudaErrorInvalidDevice", &["cudaerrorinvaliddevice", "invalid device "]);
    }

    #[test]
    fn short_pieces_join_across_small_choices() {
        check(r"Error 80[34]\b", &["error 803", "error 804"]);
    }

    #[test]
    fn a_line_needs_every_literal_of_one_way_through() {
        let need = need(
            &super::super::signatures::parse(r"(?i)Fatal: (?:cudnn|nccl)\.h.*(?:, or not )?found").unwrap(),
        );
        let lines = ["fatal: nccl.h found", "fatal: omp.h found", "fatal: cudnn.h, or not "];
        assert_eq!(lines.map(|line| need.is_met(line)), [true, false, false]);
    }

    #[test]
    fn case_makes_no_difference() {
        check(r"(?i)Out Of Memory", &["out of memory"]);
    }

    #[test]
    fn an_optional_literal_is_no_anchor() {
        check(r"(?:a long optional literal)*\d+|another long literal", &[]);
    }
}
