//! The language of `when` and `unless`.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use wildmatch::WildMatchPattern;

use crate::fact::{Relation, State};

vocabulary! {
    /// A comparison. The longer spellings come first, so that `<=` is not read as `<`.
    Operator {
        Equal = "==",
        Unequal = "!=",
        AtMost = "<=",
        AtLeast = ">=",
        Below = "<",
        Above = ">",
    }
}

impl Operator {
    /// Whether two values that order so satisfy the comparison.
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::AtMost => order.is_le(),
            Self::AtLeast => order.is_ge(),
            Self::Below => order.is_lt(),
            Self::Above => order.is_gt(),
        }
    }
}

/// One thing that is true or false of an incident.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// The named value is known.
    Known(String),
    /// The named value compares so with the right side: another name, or constants joined by `|`.
    Compare(String, Operator, String),
    /// The named value's text fits these patterns, joined by `|`.
    Fits(String, String),
    /// A signature with this id matched in the same run.
    Signature(String),
    /// A signature with this id matched in the incident's own lines.
    With(String),
    /// A frame lies in this module.
    Frame(String),
    /// A frame lies in this function.
    Function(String),
    /// The relation is in this state.
    Finding(Relation, State),
}

/// What makes a value's name that of a distribution's version.
pub const VERSION_OF: &str = "version:";

/// Whether `text` fits one of the patterns that `|` joins. In them `*` stands for any text, and case is ignored.
pub fn fits(patterns: &str, text: &str) -> bool {
    patterns.split('|').any(|pattern| match pattern.split_once('*') {
        None => pattern.eq_ignore_ascii_case(text),
        // Tables hold hundreds of patterns, and nearly all fail on their first bytes or lack a part.
        Some((head, _)) => {
            text.get(..head.len()).is_some_and(|start| start.eq_ignore_ascii_case(head))
                && pattern.split('*').all(|part| {
                    part.is_empty()
                        || text
                            .as_bytes()
                            .windows(part.len())
                            .any(|it| it.eq_ignore_ascii_case(part.as_bytes()))
                        || !part.is_ascii()
                })
                && WildMatchPattern::<'*', '\0'>::new_case_insensitive(pattern).matches(text)
        }
    })
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':').map(|(kind, rest)| (kind, rest, rest.split_once(':'))) {
            Some(("signature", id, _)) => return Ok(Self::Signature(id.into())),
            Some(("with", id, _)) => return Ok(Self::With(id.into())),
            Some(("frame", module, _)) => return Ok(Self::Frame(module.into())),
            Some(("function", name, _)) => return Ok(Self::Function(name.into())),
            Some(("finding", _, Some((relation, state)))) => {
                return Ok(Self::Finding(relation.parse()?, state.parse()?));
            }
            _ => {}
        }
        let (name, rest) = text.split_at(text.find([' ', '=', '!', '<', '>', '~']).unwrap_or(text.len()));
        let (bare, rest) = (name.strip_prefix(VERSION_OF).unwrap_or(name), rest.trim());
        let is_name =
            !bare.is_empty() && bare.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-.".contains(&b));
        let comparison = Operator::ALL.iter().find_map(|op| Some((*op, rest.strip_prefix(op.as_str())?)));
        match (comparison, rest.strip_prefix('~')) {
            (Some((operator, right)), _) if is_name => {
                Ok(Self::Compare(name.into(), operator, right.trim().into()))
            }
            (_, Some(patterns)) if is_name => Ok(Self::Fits(name.into(), patterns.trim().into())),
            _ if is_name && rest.is_empty() => Ok(Self::Known(name.into())),
            _ => Err(format!(
                "`{text}` is not a condition; write NAME, NAME == VALUE, NAME ~ PATTERN, signature:ID, with:ID, \
                 frame:MODULE, function:NAME or finding:RELATION:STATE"
            )),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(name) => f.write_str(name),
            Self::Compare(name, operator, right) => write!(f, "{name} {operator} {right}"),
            Self::Fits(name, patterns) => write!(f, "{name} ~ {patterns}"),
            Self::With(id) => write!(f, "with:{id}"),
            Self::Function(name) => write!(f, "function:{name}"),
            Self::Signature(id) => write!(f, "signature:{id}"),
            Self::Frame(module) => write!(f, "frame:{module}"),
            Self::Finding(relation, state) => write!(f, "finding:{relation}:{state}"),
        }
    }
}

stored_as_string!(Condition);
