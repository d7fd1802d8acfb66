//! An event with the matches that count, and how much it tells.

use logdoc_rules::signature::{Role, Signature};

use crate::digest::Seen;
use crate::extract::observation::{Event, Exception, Link, Manner, Match, Place, Quote};

/// A signature that counts, with its line.
pub type Matched<'a> = (&'a Signature, &'a Match);

#[derive(Clone)]
pub struct Sighting<'a> {
    pub seen: &'a Seen<Event>,
    pub matches: Vec<Matched<'a>>,
}

/// How much a failure tells, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Explained,
    /// An exception with its stack, which no rule explains.
    Raised,
    Fallback,
    /// A known error that the program logged and went on from, or a line that only resembles one.
    Noted,
    /// A lone error line that no rule explains.
    Reported,
    Symptom,
    /// A traceback that ends before its error.
    Cut,
    /// A line that only reads like trouble, but that a guess fits.
    Doubted,
}

fn strength(row: &Signature) -> f64 {
    row.strongest().map_or(0.0, |(_, weight)| weight)
}

impl<'a> Sighting<'a> {
    pub fn place(&self) -> Place {
        self.seen.item.place()
    }

    pub fn with_role(&self, wanted: impl Fn(Role) -> bool) -> impl Iterator<Item = Matched<'a>> {
        self.matches.iter().copied().filter(move |(row, _)| wanted(row.role))
    }

    pub fn failures(&self) -> impl Iterator<Item = Matched<'a>> {
        self.with_role(|role| role <= Role::Symptom)
    }

    /// The matches that say what failed. A warning's wording is a failure when it is raised.
    pub fn errors(&self) -> impl Iterator<Item = Matched<'a>> {
        let is_raised = self.root().is_some();
        let errors = self.with_role(move |role| role < Role::Symptom || is_raised && role == Role::Warning);
        errors.filter(|(row, _)| !row.suggests.is_empty())
    }

    /// Nothing for an event that is no failure.
    pub fn weight(&self) -> Option<Weight> {
        let has = |role: Role| self.matches.iter().any(|(row, _)| row.role == role);
        let is_wrapper = |it: &Exception| {
            let mut others = self.with_role(|role| (Role::Symptom..=Role::Harmless).contains(&role));
            // A later line may be another writer's, unless the message begins there.
            let is_its_own = |(row, kept): Matched| {
                kept.quote.place == it.quote.place
                    || row.role == Role::Symptom && it.quote.text.ends_with(':')
            };
            others.any(|own| is_its_own(own) && it.matches.iter().any(|found| std::ptr::eq(own.1, found)))
        };
        let raised = self.root().filter(|root| !is_wrapper(root) || has(Role::Error));
        let is_ignored = self.root().is_some_and(|it| it.is_ignored);
        let is_outright = |(row, found): Matched| {
            found.manner == Manner::Outright
                && !is_ignored
                && (row.role != Role::Fallback || self.root().is_some())
        };
        let falls_back =
            |(row, found): Matched| row.role == Role::Fallback && found.manner != Manner::Resembled;
        Some(match raised {
            _ if self.errors().any(is_outright) => Weight::Explained,
            _ if self.errors().any(falls_back) => Weight::Fallback,
            Some(root) if root.is_doubt => Weight::Doubted,
            Some(root) if root.is_cut => Weight::Cut,
            Some(root) if root.has_stack && !is_ignored => Weight::Raised,
            _ if self.errors().next().is_some() => Weight::Noted,
            Some(_) => Weight::Reported,
            _ if has(Role::Error) || has(Role::Fallback) => Weight::Reported,
            _ if has(Role::Symptom) => Weight::Symptom,
            _ => return None,
        })
    }

    /// The exception of a chain to look at: the one that the last was raised from, however indirectly.
    /// One that was merely being handled is often routine, but tells more than one that is cut off.
    pub fn root(&self) -> Option<&'a Exception> {
        let chain = self.seen.item.exceptions();
        chain.iter().rfind(|it| it.link != Link::Caused && !it.is_cut).or(chain.first())
    }

    /// The match that says most about it: the gravest, and of those the most specific.
    pub fn telling(&self) -> Option<&'a Match> {
        let order = |(a, _): &Matched, (b, _): &Matched| {
            a.role.cmp(&b.role).then(strength(b).total_cmp(&strength(a)))
        };
        self.errors().min_by(order).map(|(_, found)| found)
    }

    /// The greatest weight that it gives any cause.
    pub fn strength(&self) -> f64 {
        self.matches.iter().map(|(row, _)| strength(row)).fold(0.0, f64::max)
    }

    /// The exception of its chain that says most.
    pub fn exception(&self) -> Option<&'a Exception> {
        self.telling().and_then(|found| self.seen.item.raiser_of(found)).or(self.root())
    }

    /// The line that stands for it.
    pub fn quote(&self) -> &'a Quote {
        let quote = self.telling().map(|found| &found.quote).or(self.root().map(|it| &it.quote));
        quote.unwrap_or_else(|| &self.matches[0].1.quote)
    }

    pub fn has_stack(&self) -> bool {
        self.seen.item.exceptions().iter().any(|it| it.has_stack && !it.is_cut)
    }

    /// Whether it reads as a program finding no usable GPU, which an earlier line may have explained.
    pub fn speaks_of_gpu(&self) -> bool {
        let text = self.quote().text.to_ascii_lowercase();
        ["cuda", "gpu", "nccl", "cudnn", "device", "compute capability", "nvrtc", "cublas"]
            .iter()
            .any(|word| text.contains(word))
    }
}
