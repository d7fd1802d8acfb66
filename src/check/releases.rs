//! Every CUDA build of a package, checked against one GPU and driver.

use logdoc_rules::database::{Build, Release};
use serde::Serialize;

use super::{Compatibility, Request};
use crate::knowledge::Knowledge;

/// A release, with its builds from the oldest CUDA to the newest.
#[derive(Serialize)]
pub struct Row {
    version: String,
    builds: Vec<Cell>,
}

/// A build, and what `check` says of it.
#[derive(Serialize)]
pub struct Cell {
    cuda: String,
    /// What to give `check` for this build.
    spec: String,
    /// Whether it is the one of the tagged builds that PyPI serves.
    is_default: bool,
    verdict: Compatibility,
    reasons: Vec<String>,
}

/// The releases of `package`, newest first. Only the GPUs, the driver and the system of `request` count.
pub fn releases(request: &Request, package: &str) -> Vec<Row> {
    let Request { gpus, driver, os, .. } = request.clone();
    let machine = Request { gpus, driver, os, ..Request::new() };
    let database = Knowledge::built_in().database();
    let row = |release: &Release| {
        let platform = machine.platform();
        let mut builds: Vec<_> = database
            .builds_of_release(release)
            .filter(|it| it.cuda.is_some() && it.platforms.contains(&platform))
            .collect();
        builds.sort_by_key(|it| (it.cuda, !it.default.contains(&platform)));
        builds.dedup_by_key(|it| it.cuda);
        let builds: Vec<_> = builds.into_iter().filter_map(|build| cell(&machine, release, build)).collect();
        (!builds.is_empty()).then(|| Row { version: release.version.to_string(), builds })
    };
    database.releases_of(package).iter().rev().filter_map(row).collect()
}

/// Nothing for a build that no requirement names.
fn cell(machine: &Request, release: &Release, build: &Build) -> Option<Cell> {
    let is_default = build.tag.is_some() && build.default.contains(&machine.platform());
    let extra = build.extra.as_ref().map_or(String::new(), |extra| format!("[{extra}]"));
    let tag = build.tag.as_ref().filter(|_| !is_default).map_or(String::new(), |tag| format!("+{tag}"));
    let spec = format!("{}{extra}=={}{tag}", build.distributions[0], release.version);
    let (check, setup) = machine.clone().require(&spec).ok()?.judge(Knowledge::built_in());
    let cuda = setup.packages.first()?.build?.value.cuda.filter(|cuda| Some(*cuda) == build.cuda)?;
    let reasons = match check.verdict {
        Compatibility::Compatible => check.holds,
        Compatibility::Incompatible => check.conflicts.into_iter().map(|it| it.why).collect(),
        Compatibility::Unknown => check.unknown.into_iter().map(|it| it.why).collect(),
    };
    Some(Cell { cuda: cuda.to_string(), spec, is_default, verdict: check.verdict, reasons })
}
