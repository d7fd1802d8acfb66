//! Turns a repair into words and commands for one system and installer.

mod installer;
pub mod pinned;
pub mod python;
pub mod shell;

use logdoc_rules::cause::{Component, Recipe};
use logdoc_rules::database::Platform;
use logdoc_rules::version::{Driver, Version};

use installer::package_commands;
pub use python::{interpreter, pip};

use crate::compat::solver::Repair;
use crate::compat::{Case, Installed, Setup};
use crate::knowledge::Knowledge;
use crate::report::Fix;

/// Where the commands will be typed.
#[derive(Clone, Copy, Default)]
pub struct Shell<'a> {
    pub installer: Option<&'a str>,
    pub distro: Option<&'a str>,
    pub in_container: bool,
}

/// A fix under construction.
struct Steps<'r, 'a> {
    knowledge: &'a Knowledge,
    repair: &'r Repair<'a>,
    shell: Shell<'r>,
    fix: Fix,
    phrases: Vec<String>,
    risks: Vec<String>,
}

pub fn instructions(knowledge: &Knowledge, repair: &Repair, shell: Shell) -> Fix {
    let mut steps =
        Steps { knowledge, repair, shell, fix: Fix::default(), phrases: Vec::new(), risks: Vec::new() };
    // A new Python is a new environment for the rest to go into, and a new driver ends in a reboot.
    [Component::Python, Component::Toolkit, Component::Cudnn, Component::Gcc]
        .into_iter()
        .for_each(|it| steps.change(it));
    steps.change_packages();
    steps.change(Component::Driver);

    let Steps { mut fix, phrases, risks, .. } = steps;
    fix.summary =
        format!("{}{}.", phrases.join(", then "), driver_needed(knowledge, repair).unwrap_or_default());
    fix.summary[..1].make_ascii_uppercase();
    fix.risk = (!risks.is_empty()).then(|| risks.join(" "));
    let setup = &repair.setup;
    let changed = repair.replaced.iter().map(|(_, index)| &setup.packages[*index]);
    let verify = changed.chain(&setup.packages).find_map(|it| it.package.verify.as_ref());
    let is_about_gpu = !setup.gpus.is_empty() || !setup.errors.is_empty();
    fix.verify = verify.filter(|_| is_about_gpu).map(|code| format!("{} -c \"{code}\"", interpreter(setup)));
    fix
}

impl Steps<'_, '_> {
    fn change(&mut self, component: Component) {
        let Some((_, version)) = self.repair.system.iter().find(|(it, _)| *it == component) else { return };
        let setup = &self.repair.setup;
        let phrase = system_step(self.knowledge, setup, component, version);
        let Some(recipe) = recipe(self.knowledge, setup, self.shell, component, version) else {
            return self.phrases.push(phrase);
        };
        let value = |name: &str| match name {
            "version" => Some(version.to_string()),
            "major" => Some(version.major().to_string()),
            "minor" => Some(version.minor().to_string()),
            _ => setup.toolkit.map(|toolkit| toolkit.value.major.to_string()),
        };
        let how = recipe.how.as_ref().and_then(|how| how.fill(value));
        self.phrases.push(how.map_or(phrase.clone(), |how| format!("{phrase} ({how})")));
        let commands: Option<Vec<_>> = recipe.commands.iter().map(|command| command.fill(value)).collect();
        self.fix.commands.extend(commands.unwrap_or_default());
        self.fix.needs_root |= recipe.needs_root;
        self.risks.extend(recipe.risk.clone());
    }

    fn change_packages(&mut self) {
        let repair = self.repair;
        self.phrases.extend(repair.removed.iter().map(|it| format!("remove {}", it.distribution)));
        let new: Vec<_> = repair
            .replaced
            .iter()
            .map(|(_, index)| package_step(&repair.setup, &repair.setup.packages[*index]))
            .collect();
        if !new.is_empty() {
            self.phrases.push(format!("install {}", new.join(" and ")));
        }
        self.fix.commands.extend(package_commands(repair, self.shell));
        for (old, index) in &repair.replaced {
            let major = |it: &Installed| it.version.as_ref().map(|version| version.value.major());
            let is_programmed_against = old.package.runtime.is_some() || old.package.feature.is_some();
            if is_programmed_against
                && major(old).is_some_and(|old| Some(old) != major(&repair.setup.packages[*index]))
            {
                self.risks.push(format!(
                    "This is another major version of {}, so code may need changes.",
                    old.package.title
                ));
            }
        }
        self.risks.extend(companions(self.knowledge, repair));
    }
}

/// The last driver branch for the set-up's GPUs, if one of them has been dropped.
fn last_driver<'a>(knowledge: &'a Knowledge, setup: &Setup) -> Option<&'a Driver> {
    let capabilities = setup.gpus.iter().flat_map(|gpu| &gpu.value.capabilities);
    capabilities.filter_map(|it| knowledge.database().architecture(*it)?.last_driver.as_ref()).min()
}

fn recipe<'a>(
    knowledge: &'a Knowledge,
    setup: &Setup,
    shell: Shell,
    component: Component,
    version: &Version,
) -> Option<&'a Recipe> {
    let os = if setup.wsl { Some("wsl") } else { setup.platform.map(Platform::as_str) };
    let traits = [
        (shell.in_container, "container"),
        (last_driver(knowledge, setup).is_some(), "old-gpu"),
        (setup.gcc.is_some(), "compiling"),
    ];
    let words =
        [[shell.installer, shell.distro, os], traits.map(|(holds, word)| holds.then_some(word))].concat();
    let fits = |it: &&Recipe| {
        it.component == component
            && it.versions.contains(version)
            && it.on.iter().all(|word| words.contains(&Some(word)))
    };
    knowledge.rules().recipes.iter().find(fits)
}

fn system_step(knowledge: &Knowledge, setup: &Setup, component: Component, version: &Version) -> String {
    match component {
        Component::Cudnn => format!("switch to cuDNN {version}"),
        Component::Gcc => format!("compile with gcc {version}"),
        Component::Python => format!("switch to Python {version}"),
        Component::Toolkit => format!("switch to CUDA {version}"),
        Component::Driver => match last_driver(knowledge, setup) {
            Some(last) if last.branch() <= version.major() => {
                format!("install a driver of branch {last}, the last for this GPU")
            }
            Some(last) => format!("update the driver to {version} or later, up to branch {last}"),
            None => format!("update the driver to {version} or later"),
        },
    }
}

fn package_step(setup: &Setup, installed: &Installed) -> String {
    let spec = installed.spec().replace("==", " ");
    let Some(build) =
        installed.build.map(|build| build.value).filter(|_| installed.package.runtime.is_some())
    else {
        return spec;
    };
    match (build.cuda, build.cuda_max) {
        (Some(oldest), Some(newest)) if oldest != newest => format!("{spec} (for CUDA {oldest} to {newest})"),
        (Some(cuda), _) if installed.uses_system_cuda() => format!("{spec} (for the system's CUDA {cuda})"),
        (Some(cuda), _) => {
            let oldest = build
                .sass
                .iter()
                .min()
                .or(build.min_capability.as_ref())
                .filter(|_| setup.gpus.is_empty() && !setup.errors.is_empty());
            let gpus = oldest.map_or(String::new(), |oldest| {
                format!(", and GPUs of compute capability {oldest} or later")
            });
            format!("{spec} (built for CUDA {cuda}{gpus})")
        }
        _ => spec,
    }
}

/// What the new builds need, beyond the old ones, of a driver that the text does not show.
fn driver_needed(knowledge: &Knowledge, repair: &Repair) -> Option<String> {
    let (setup, database) = (&repair.setup, knowledge.database());
    if setup.driver.is_some() || setup.driver_cuda.is_some() {
        return None;
    }
    let floor = |(old, index): &(Installed, usize)| {
        let case = Case::new(database, setup, Some(*index));
        let (new, old) =
            (case.cuda()?.value, old.runtime.map(|it| it.value).or_else(|| old.build?.value.cuda));
        let floor_of = |cuda| case.driver_in(&database.toolkit(cuda)?.min_driver);
        floor_of(new)
            .filter(|floor| old.and_then(floor_of).is_none_or(|known| known.branch() < floor.branch()))
    };
    repair.replaced.iter().filter_map(floor).max().map(|floor| format!("; it needs driver {floor} or later"))
}

/// An installer changes a framework without a word about the extensions that it breaks.
fn companions(knowledge: &Knowledge, repair: &Repair) -> Option<String> {
    let database = knowledge.database();
    let framework = repair
        .replaced
        .iter()
        .map(|(_, index)| &repair.setup.packages[*index])
        .find(|it| it.package.extends.is_none())?;
    let version = &framework.release?.version;
    let unseen = database.packages.iter().filter(|package| {
        let follows = package.extends.as_ref() == Some(&framework.package.name)
            && database.builds_of(package).next().is_none();
        follows && !repair.setup.packages.iter().any(|it| it.package.name == package.name)
    });
    let matching = |package: &logdoc_rules::database::Package| {
        let pins = |range: &logdoc_rules::range::Range| range.contains(version) && range.pin().is_some();
        let release = database
            .releases_of(&package.name)
            .iter()
            .rfind(|it| it.requires.get(&framework.package.name).is_some_and(pins))?;
        Some(format!(
            "{}=={}{}",
            package.name,
            release.version,
            framework
                .tag()
                .filter(|_| package.is_indexed(&release.version))
                .map_or(String::new(), |tag| format!("+{tag}"))
        ))
    };
    let specs: Vec<_> = unseen.filter_map(matching).collect();
    (!specs.is_empty())
        .then(|| format!("If you use them, install {} in the same command.", specs.join(" and ")))
}
