//! Lists the work: each file or archive, or the files of each job.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use globset::{Glob, GlobSet, GlobSetBuilder};
use logdoc::triage::{Outcome, Source};
use regex_automata::meta::Regex;
use walkdir::WalkDir;

use super::arguments::Triage;
use super::store::hash;

/// An archive is opened whatever `--include` says, which then chooses among its files.
const ARCHIVES: [&str; 7] = [".zip", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.zst", ".tar.bz2"];

pub struct Unit {
    pub name: String,
    pub files: Vec<PathBuf>,
    pub is_job: bool,
    pub is_passing: bool,
}

impl Unit {
    /// Its source, and a number that changes when its files do.
    pub fn examine(&self) -> (Source, u64) {
        let states = self.files.iter().filter_map(|path| {
            let metadata = path.metadata().ok()?;
            Some((metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?, metadata.len()))
        });
        let (states, mut source) = (Vec::from_iter(states), Source::new(&self.name));
        let latest = states
            .iter()
            .max()
            .and_then(|(time, _)| jiff::Timestamp::from_second(time.as_secs().try_into().ok()?).ok());
        (source.is_passing, source.time) =
            (self.is_passing, latest.map(|it| it.strftime("%F %T").to_string()));
        (source, hash(format!("{states:?} {} {}", self.is_passing, self.is_job).as_bytes()))
    }
}

pub struct Filter {
    include: GlobSet,
    exclude: GlobSet,
}

impl Filter {
    pub fn new(arguments: &Triage) -> Result<Self, String> {
        let set = |option: &str, globs: &[String]| {
            let mut builder = GlobSetBuilder::new();
            for glob in globs.iter().flat_map(|it| {
                [it.clone(), format!("**/{it}"), format!("**/{}/**", it.trim_end_matches('/'))]
            }) {
                builder.add(Glob::new(&glob).map_err(|error| format!("--{option}: {error}"))?);
            }
            builder.build().map_err(|error| format!("--{option}: {error}"))
        };
        Ok(Self {
            include: set("include", &arguments.include)?,
            exclude: set("exclude", &arguments.exclude)?,
        })
    }

    pub fn takes(&self, path: &str) -> bool {
        (self.include.is_empty() || self.include.is_match(path)) && !self.exclude.is_match(path)
    }

    fn opens(&self, path: &str) -> bool {
        self.takes(path) || ARCHIVES.iter().any(|it| path.ends_with(it)) && !self.exclude.is_match(path)
    }
}

/// One path a line, or as `find -print0` writes them.
fn listed() -> Result<Vec<PathBuf>, String> {
    let mut list = Vec::new();
    io::stdin().read_to_end(&mut list).map_err(|error| format!("cannot read standard input: {error}"))?;
    let list = String::from_utf8_lossy(&list);
    let ends: &[char] = if list.contains('\0') { &['\0'] } else { &['\n', '\r'] };
    Ok(list
        .trim_start_matches('\u{feff}')
        .split(ends)
        .filter(|it| !it.is_empty())
        .map(PathBuf::from)
        .collect())
}

/// The files below `root`. Hidden ones are left out, and so is what the run itself writes.
fn walk(root: &Path, own: &[PathBuf], mut found: impl FnMut(Result<PathBuf, Outcome>)) {
    let is_own = |path: &Path| {
        own.iter()
            .any(|it| it.file_name() == path.file_name() && path.canonicalize().is_ok_and(|real| real == *it))
    };
    let is_seen = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".") && !is_own(entry.path())
    };
    for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_seen) {
        match entry {
            // Opening a pipe that lies in a folder would wait for ever.
            Ok(entry) if entry.file_type().is_dir() || entry.depth() > 0 && !entry.file_type().is_file() => {}
            Ok(entry) => found(Ok(entry.into_path())),
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => {
                let why = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                found(Err(Outcome::unreadable(&error.path().unwrap_or(root).to_string_lossy(), &why)));
            }
        }
    }
}

/// The units of this run's shard, in order, and what could not be listed.
pub fn list(arguments: &Triage, filter: &Filter) -> Result<(Vec<Unit>, Vec<Outcome>), String> {
    let pattern = if arguments.job_per_folder { Some(r"^.*[/\\]") } else { arguments.job.as_deref() };
    let invalid = |error: regex_automata::meta::BuildError| {
        format!("--job: {}", error.syntax_error().map_or(error.to_string(), ToString::to_string))
    };
    let parser = regex_automata::util::syntax::Config::new().unicode(false).utf8(false);
    let job = pattern.map(|it| Regex::builder().syntax(parser).build(it).map_err(invalid)).transpose()?;
    let own = [&arguments.store, &arguments.output, &arguments.baseline].into_iter().flatten();
    let own: Vec<_> = own.filter_map(|it| it.canonicalize().ok()).collect();
    let (mut units, mut unlisted) = (BTreeMap::<String, Unit>::new(), Vec::new());
    let given =
        arguments.paths.iter().map(|it| (it, false)).chain(arguments.passing.iter().map(|it| (it, true)));
    for (given, is_passing) in given {
        let mut add = |found: Result<PathBuf, Outcome>| match found {
            Err(outcome) => unlisted.push(outcome),
            Ok(path) if path != *given && !filter.opens(&path.to_string_lossy()) => {}
            Ok(path) => {
                let whole = path.to_string_lossy();
                let key = job.as_ref().and_then(|it| whole.get(..it.find(whole.as_bytes())?.end()));
                let (name, is_job) =
                    (key.unwrap_or(&whole).trim_end_matches(['/', '\\']).to_string(), key.is_some());
                let unit =
                    units.entry(name.clone()).or_insert(Unit { name, files: Vec::new(), is_job, is_passing });
                unit.is_passing |= is_passing;
                if let Err(at) = unit.files.binary_search(&path) {
                    unit.files.insert(at, path);
                    unit.files.shrink_to_fit();
                }
            }
        };
        let roots = if given == Path::new("-") { listed()? } else { vec![given.clone()] };
        roots.iter().for_each(|root| walk(root, &own, &mut add));
    }
    let is_ours = |name: &str| arguments.shard.is_none_or(|it| hash(name.as_bytes()) % it.count == it.index);
    unlisted.retain(|it| is_ours(it.path()));
    Ok((units.into_values().filter(|it| is_ours(&it.name)).collect(), unlisted))
}
