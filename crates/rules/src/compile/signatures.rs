//! Completes and checks `[[signature]]` and `[[guess]]` rows.

use std::collections::BTreeMap;

use regex_syntax::hir::{Class, Hir, HirKind};

use super::files::{Row, Rows};
use super::names::Names;
use super::{Problems, anchors};
use crate::MIN_ANCHOR;
use crate::condition::fits;
use crate::fact::Key;
use crate::need::Need;
use crate::signature::{Role, Signature, value_name};

pub fn parse(pattern: &str) -> Result<Hir, String> {
    let parsed = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build().parse(pattern);
    parsed.map_err(|error| match error {
        regex_syntax::Error::Parse(error) => format!("`match` is not a regex: {}", error.kind()),
        other => format!("`match` is not a regex: {other}"),
    })
}

/// The most parts that a regex may have once its counted repetitions are written out.
const LARGEST: usize = 50_000;

fn size(hir: &Hir) -> usize {
    let parts = hir.kind().subs().iter().map(size).fold(1, usize::saturating_add);
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Repetition(repeat) => parts.saturating_mul(repeat.max.unwrap_or(repeat.min).max(1) as usize),
        _ => parts,
    }
}

fn tells_digits(hir: &Hir) -> bool {
    let splits = |has: &dyn Fn(u8) -> bool| (b'1'..=b'9').any(|digit| has(digit) != has(b'0'));
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.iter().any(u8::is_ascii_digit),
        HirKind::Class(Class::Bytes(class)) => {
            splits(&|it| class.iter().any(|range| (range.start()..=range.end()).contains(&it)))
        }
        HirKind::Class(Class::Unicode(class)) => {
            splits(&|it| class.iter().any(|range| (range.start()..=range.end()).contains(&it.into())))
        }
        other => other.subs().iter().any(tells_digits),
    }
}

fn group_names(hir: &Hir) -> Vec<&str> {
    let own =
        if let HirKind::Capture(group) = hir.kind() { group.name.as_deref().map(value_name) } else { None };
    own.into_iter().chain(hir.kind().subs().iter().flat_map(group_names)).collect()
}

/// Copies in the weights that each `like` refers to, however long the chain.
pub fn inherit(rows: &mut [Row<Signature>], problems: &mut Problems) {
    for index in 0..rows.len() {
        let (mut model, mut steps) = (rows[index].like.clone(), 0);
        while let Some(id) = model {
            let Some(other) = rows.iter().find(|row| row.id == id).filter(|_| steps < rows.len()) else {
                problems.add(
                    &rows[index],
                    format!("`like` leads to `{id}`, which is missing or leads back here"),
                );
                break;
            };
            let weights = other.suggests.clone();
            (model, steps) = (other.like.clone(), steps + 1);
            for (cause, weight) in weights {
                rows[index].suggests.entry(cause).or_insert(weight);
            }
        }
    }
}

/// Fills in each row's anchors, and checks its groups against its `captures`.
pub fn anchor(rows: &mut [Row<Signature>], problems: &mut Problems) {
    for row in rows.iter_mut().filter(|row| !row.is_built_in()) {
        problems.require(
            row.anchors.is_empty() && row.need == Need::default(),
            row,
            "`anchors` and `need` are drawn from `match`, and cannot be given",
        );
        let hir = match parse(&row.pattern) {
            Ok(hir) => hir,
            Err(message) => {
                problems.add(row, message);
                continue;
            }
        };
        if size(&hir) > LARGEST {
            problems.add(row, "`match` repeats too much; lower its counts or use `*`");
            continue;
        }
        (row.anchors, row.need) = (anchors::required(&hir), anchors::need(&hir));
        row.tells_digits = tells_digits(&hir);
        let shortest = row.anchors.iter().min_by_key(|anchor| anchor.len()).map_or("", String::as_str);
        let message = format!(
            "every way through `match` needs a literal of {MIN_ANCHOR} bytes; one has only `{shortest}`"
        );
        problems.require(shortest.len() >= MIN_ANCHOR, row, message);

        let groups = group_names(&hir);
        for group in
            groups.iter().filter(|group| Key::named(group).is_none() && !row.captures.contains_key(**group))
        {
            problems.add(row, format!("the group `{group}` is no fact, so it needs a type in `captures`"));
        }
        for name in row.captures.keys().filter(|name| !groups.contains(&name.as_str())) {
            problems.add(row, format!("`captures` has `{name}`, but `match` has no such group"));
        }
        let versioned = groups.contains(&Key::PackageVersion.as_str());
        problems.require(
            !versioned || row.package.is_some(),
            row,
            "the group `package_version` needs a `package`",
        );
    }
}

pub fn check(rows: &Rows, names: &Names, problems: &mut Problems) {
    problems.require_unique(&rows.signature, |row| row.id.clone());
    problems.require_sources(&rows.signature, |row| &row.source);
    for row in &rows.signature {
        problems.require(!row.examples.is_empty(), row, "`examples` is empty");
        check_weights(rows, row, &row.suggests, problems);
        names.check_fixes(row, &row.fix, problems);
        if let Some(package) = &row.package {
            super::database::require_package(rows, row, package, problems);
        }
        for (key, text) in &row.states {
            problems.require(
                key.kind().read(text).is_some(),
                row,
                format!("`{text}` is not a valid `{key}`"),
            );
        }
        for id in &row.supersedes {
            names.check_signature(row, id, problems);
        }
        if let Some(note) = &row.note {
            names.check_template(row, note, problems);
        }
        names.check_conditions(row, [&row.when, &row.unless], problems);
        if row.role >= Role::Harmless {
            problems.require(row.suggests.is_empty(), row, format!("a {} row suggests no cause", row.role));
        }
        problems.require(
            row.role != Role::Harmless || row.note.is_some(),
            row,
            "a harmless row needs a `note`",
        );
        let settles = (row.role == Role::Success) != row.settles.is_empty();
        problems.require(settles, row, "a success row needs `settles`, and no other has it");
        for pattern in &row.settles {
            if !rows.cause.iter().any(|cause| fits(pattern, &cause.id)) {
                names.check_signature(row, pattern, problems);
            }
        }
        let conditional = !(row.when.is_empty() && row.unless.is_empty());
        problems.require(row.role != Role::Fact || !conditional, row, "a fact row cannot have conditions");
    }
    problems.require_unique(&rows.guess, |row| row.id.clone());
    for row in &rows.guess {
        check_weights(rows, row, &row.suggests, problems);
        names.check_conditions(row, [&row.when, &row.unless], problems);
        row.note.iter().for_each(|note| names.check_template(row, note, problems));
    }
}

fn check_weights<T>(rows: &Rows, row: &Row<T>, suggests: &BTreeMap<String, f64>, problems: &mut Problems) {
    for (cause, weight) in suggests {
        let exists = rows.cause.iter().any(|it| it.id == *cause);
        problems.require(exists, row, format!("no cause has the id `{cause}`"));
        problems.require(
            weight.abs() <= 10.0,
            row,
            format!("the weight of `{cause}` is not between -10 and 10"),
        );
    }
}
