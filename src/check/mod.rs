//! Checks a set-up before it is installed, by the relations that also diagnose a log.
//!
//! ```
//! use logdoc::check::{Compatibility, Request};
//!
//! let mut request = Request::new();
//! request.set("gpu", "RTX 5090")?.require("torch==2.4.0")?;
//! let check = request.check();
//! assert_eq!(check.verdict, Compatibility::Incompatible);
//! assert_eq!(check.conflicts[0].cause, "arch.gpu-too-new");
//! # Ok::<(), logdoc::InvalidValue>(())
//! ```

mod marker;
#[cfg(feature = "web")]
pub(crate) mod releases;
mod request;
mod resolve;
mod spec;

use logdoc_rules::cause::Component;
use logdoc_rules::database::Platform;
use logdoc_rules::fact::{Relation, State};
use serde::Serialize;

pub use request::Request;
use resolve::Resolved;
pub(crate) use spec::Spec;

use crate::compat::solver::{Goal, Repair, solve};
use crate::compat::{Finding, Installed, Setup, all_findings};
use crate::instructions::{Shell, instructions};
use crate::knowledge::Knowledge;
use crate::report::{Environment, Fix, Gpu, Package, SCHEMA, inert_json};

/// The result of a check. Serialised, it is the JSON that `docs/check.md` describes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// The version of this layout.
    pub schema: u32,
    /// The outcome in one word.
    pub verdict: Compatibility,
    /// The requirements that are broken.
    pub conflicts: Vec<Conflict>,
    /// Alternative repairs, the least demanding first. Each has itself passed the check.
    pub fixes: Vec<Fix>,
    /// What the database lacks.
    pub unknown: Vec<Unknown>,
    /// The requirements that were checked and are met.
    pub holds: Vec<String>,
    /// The set-up that was checked.
    pub environment: Environment,
    /// Sentences about how the request was read.
    pub notes: Vec<String>,
    /// The day on which the database was last brought up to date.
    pub database_date: String,
}

impl Check {
    /// The result as indented JSON, escaped by [`inert_json`].
    pub fn to_json(&self) -> String {
        inert_json(&serde_json::to_string_pretty(self).expect("a check's keys are all strings")) + "\n"
    }
}

/// The outcome of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Compatibility {
    /// Every relation between the facts given holds.
    Compatible,
    /// One is broken.
    Incompatible,
    /// None is broken, but the database lacks something that was given.
    Unknown,
}

/// A broken requirement.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Conflict {
    /// The id of the cause that it would show as.
    pub cause: String,
    /// What is wrong.
    pub why: String,
    /// The source of the database row that says so.
    pub source: String,
}

/// Something that could not be judged.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Unknown {
    /// `gpu`, `driver`, `toolkit`, `cudnn` or a package's name.
    pub fact: String,
    /// A sentence that says why.
    pub why: String,
    /// The nearest names or versions that the database has.
    pub nearest: Vec<String>,
}

impl Request {
    /// Checks the set-up, and searches for repairs if it has conflicts.
    pub fn check(&self) -> Check {
        let knowledge = Knowledge::built_in();
        let (mut check, setup) = self.judge(knowledge);
        check.fixes = self.fixes(knowledge, solve(knowledge.database(), &setup, Goal::Everything));
        let is_platforms_fault = |it: &Finding| {
            it.is_conflict()
                && (it.relation == Relation::PlatformSupport
                    || it.relation == Relation::WheelExists && check.fixes.is_empty())
        };
        if self.platform() == Platform::Windows
            && all_findings(knowledge.database(), &setup, false).iter().any(is_platforms_fault)
        {
            check.fixes.extend(self.fix_by_wsl(knowledge));
        }
        if check.verdict == Compatibility::Incompatible && check.fixes.is_empty() {
            check.notes.push(
                "The database knows of no change that makes these packages work on this GPU and system."
                    .into(),
            );
        }
        check
    }

    /// The repairs that pass a check of their own arguments.
    fn fixes(&self, knowledge: &'static Knowledge, repairs: Vec<Repair>) -> Vec<Fix> {
        let shell = Shell {
            installer: self.installer.as_deref(),
            distro: self.distro.as_deref(),
            in_container: false,
        };
        let checked = |repair: &Repair| {
            let (repaired, args) = self.repaired(repair);
            let passes = repaired.judge(knowledge).0.verdict == Compatibility::Compatible;
            passes.then(|| Fix { args, ..instructions(knowledge, repair, shell) })
        };
        repairs.iter().filter_map(checked).collect()
    }

    /// The same machine under WSL, where Linux's wheels run on Windows' driver.
    fn fix_by_wsl(&self, knowledge: &'static Knowledge) -> Option<Fix> {
        let moved = Self { os: Some("wsl".into()), ..self.clone() };
        let setup = moved.judge(knowledge).1;
        let unchanged =
            || Repair { setup: setup.clone(), replaced: Vec::new(), removed: Vec::new(), system: Vec::new() };
        let mut repair = solve(knowledge.database(), &setup, Goal::Everything)
            .into_iter()
            .next()
            .unwrap_or_else(unchanged);
        // Nothing is installed there yet, and a framework's own CUDA is the easiest to come by.
        for installed in
            repair.setup.packages.iter_mut().filter(|it| it.extra.is_none() && self.toolkit.is_none())
        {
            installed.extra = installed.build.and_then(|build| build.value.extra.clone());
        }
        let absent = |it: &Installed<'static>| Installed::new(it.package, &it.distribution, None);
        repair.replaced = repair.setup.packages.iter().map(absent).zip(0..).collect();
        let fix = moved.fixes(knowledge, vec![repair]).pop()?;
        Some(Fix {
            summary: format!("Move to WSL 2 (`wsl --install`), and there: {}", fix.summary),
            needs_root: true,
            ..fix
        })
    }

    fn judge(&self, knowledge: &'static Knowledge) -> (Check, Setup<'static>) {
        let Resolved { setup, mut unknown, mut notes, .. } = Resolved::new(knowledge, self);
        let (mut conflicts, mut holds) = (Vec::<Conflict>::new(), Vec::new());
        for finding in all_findings(knowledge.database(), &setup, true).into_iter().filter(|it| it.binding) {
            let Some(cause) = knowledge.cause_of(finding.relation) else { continue };
            match finding.state {
                State::Broken if conflicts.iter().any(|it| it.why == finding.why) => {}
                State::Broken => conflicts.push(Conflict {
                    cause: cause.id.clone(),
                    why: finding.why,
                    source: finding.source.into(),
                }),
                State::Unknown if unknown.iter().any(|it| it.fact == "gpu") => {}
                State::Unknown => unknown.push(Unknown {
                    fact: "gpu".into(),
                    why: format!("{}; give its PCI id, as in 10de:1287.", finding.why),
                    nearest: Vec::new(),
                }),
                State::Holds if finding.levers.is_empty() || holds.contains(&finding.why) => {}
                State::Holds => holds.push(finding.why),
            }
        }
        if !setup.uses_system_cuda() && (self.toolkit.is_some() || self.cudnn.is_some()) {
            notes.push(
                "These packages do not use the system's toolkit or cuDNN. Give --gcc if you compile with it."
                    .into(),
            );
        }
        let verdict = match (conflicts.is_empty(), unknown.is_empty()) {
            (false, _) => Compatibility::Incompatible,
            (true, false) => Compatibility::Unknown,
            (true, true) => Compatibility::Compatible,
        };
        let (environment, database_date) = (self.environment(&setup), knowledge.database().date.clone());
        (
            Check {
                schema: SCHEMA,
                verdict,
                conflicts,
                fixes: Vec::new(),
                unknown,
                holds,
                environment,
                notes,
                database_date,
            },
            setup,
        )
    }

    fn environment(&self, setup: &Setup) -> Environment {
        let text =
            |version: &Option<logdoc_rules::version::Version>| version.as_ref().map(ToString::to_string);
        let pinned = self
            .specs
            .iter()
            .filter(|(spec, _)| !spec.listed)
            .filter_map(|(spec, _)| Some((&spec.name, spec.range.pin()?)));
        let resolved =
            setup.packages.iter().filter_map(|it| Some((&it.distribution, &it.version.as_ref()?.value)));
        Environment {
            gpus: setup.gpus.iter().filter_map(|gpu| Gpu::named(&gpu.value)).collect(),
            driver: text(&self.driver),
            driver_cuda: None,
            toolkit: text(&self.toolkit),
            cudnn: text(&self.cudnn),
            python: text(&self.python),
            os: Some(self.os.clone().unwrap_or_else(|| self.platform().to_string())),
            packages: pinned
                .chain(resolved)
                .map(|(name, version)| (name.clone(), Package { version: version.to_string() }))
                .collect(),
        }
    }

    /// The request for a repaired set-up, and the arguments that make it.
    fn repaired(&self, repair: &Repair) -> (Self, Vec<String>) {
        let version = |component, own: &Option<_>| {
            repair
                .system
                .iter()
                .find(|(it, _)| *it == component)
                .map(|(_, it)| it)
                .or(own.as_ref())
                .map(ToString::to_string)
        };
        let facts = [
            ("os", self.os.clone()),
            ("driver", version(Component::Driver, &self.driver)),
            ("toolkit", version(Component::Toolkit, &self.toolkit)),
            ("cudnn", version(Component::Cudnn, &self.cudnn)),
            ("python", version(Component::Python, &self.python)),
            ("gcc", version(Component::Gcc, &self.gcc)),
        ];
        let facts = self
            .gpus
            .iter()
            .map(|gpu| ("gpu", Some(gpu.clone())))
            .chain(facts)
            .filter_map(|(name, value)| Some((name, value?)));
        let (mut request, mut args) = (Self::new(), Vec::new());
        for (name, value) in facts {
            request.set(name, &value).expect("the value was accepted before, or is the database's");
            args.extend([format!("--{name}"), value]);
        }
        for spec in repair.setup.packages.iter().map(Installed::spec) {
            request.require(&spec).expect("an installed package's spec parses");
            args.push(spec);
        }
        (request, args)
    }
}
