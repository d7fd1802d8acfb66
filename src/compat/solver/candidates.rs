//! The values that a lever can be moved to, the nearest first.

use std::collections::BTreeSet;

use logdoc_rules::cause::Component;
use logdoc_rules::database::{Build, Database, Package, Platform, Release, Runtime};
use logdoc_rules::version::{Cuda, Driver, Version};

use crate::compat::case::JETSON_UNIFIED;
use crate::compat::{Case, Clues, Installed, Known, Lever, Pin, Setup};

pub enum Choice<'a> {
    Package { release: &'a Release, distribution: &'a str, tag: Option<String>, extra: Option<&'a str> },
    System(Version),
}

impl<'a> Choice<'a> {
    /// Whether PyPI serves it.
    pub fn is_plain(&self) -> bool {
        matches!(self, Self::Package { tag: None, .. })
    }

    /// Whether it is what the set-up already has, by exact name.
    fn is_current(&self, installed: &Installed) -> bool {
        let Self::Package { release, distribution, tag, extra } = self else { return false };
        installed.release.is_some_and(|own| std::ptr::eq(own, *release))
            && *distribution == installed.distribution
            && *extra == installed.extra.as_deref()
            && tag.as_deref() == installed.tag()
    }

    fn breaks(&self, pin: &Pin, lever: Lever) -> bool {
        match self {
            Self::Package { release, distribution, .. } => {
                pin.name == *distribution && !pin.range.contains(&release.version)
            }
            Self::System(version) => {
                lever == Lever::System(Component::Python) && pin.is_python() && pin.excludes_all_of(version)
            }
        }
    }

    pub fn apply(self, database: &'a Database, setup: &mut Setup<'a>, lever: Lever) {
        match (self, lever) {
            (Self::Package { release, distribution, tag, extra }, Lever::Package(index)) => {
                let version = tag.map_or_else(|| release.version.clone(), |tag| release.version.tagged(&tag));
                let mut installed =
                    Installed::new(setup.packages[index].package, distribution, Some(Known::given(version)));
                installed.extra = extra.map(String::from);
                installed.identify(
                    database,
                    &Clues { platform: setup.platform, is_spec: true, ..Clues::default() },
                );
                setup.packages[index] = installed;
                // What the old build failed to load says nothing of the new one.
                setup.missing.clear();
                setup.loaded.clear();
            }
            (Self::System(version), Lever::System(component)) => match component {
                Component::Cudnn => setup.cudnn = Some(Known::given(version)),
                Component::Gcc => setup.gcc = Some(Known::given(version)),
                Component::Python => setup.python = Some(Known::given(version)),
                Component::Toolkit => setup.toolkit = Some(Known::given(Cuda::from(&version))),
                Component::Driver => {
                    (setup.driver_cuda, setup.kernel_module, setup.driver_library, setup.smi) =
                        (None, None, None, None);
                    setup.driver = Some(Known::given(Driver(version)));
                }
            },
            _ => unreachable!("a choice is applied to the lever that it was made for"),
        }
    }
}

pub fn choices<'a>(database: &'a Database, setup: &Setup<'a>, lever: Lever) -> Vec<Choice<'a>> {
    let mut choices: Vec<_> = match lever {
        Lever::Package(index) => of_package(database, setup, index)
            .into_iter()
            .filter(|it| !it.is_current(&setup.packages[index]))
            .collect(),
        Lever::System(component) => {
            of_system(database, setup, component).into_iter().map(Choice::System).collect()
        }
    };
    choices.retain(|choice| !setup.pins.iter().any(|pin| choice.breaks(pin, lever)));
    choices
}

/// Ascending `items`, by their distance from the one at `from`. A tie goes to the newer.
fn outward<T>(items: impl IntoIterator<Item = T>, from: usize) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().enumerate().collect();
    items.sort_by_key(|(at, _)| (at.abs_diff(from), *at < from));
    items.into_iter().map(|(_, item)| item).collect()
}

fn of_system<'a>(database: &'a Database, setup: &Setup<'a>, component: Component) -> Vec<Version> {
    let toolkits = database.toolkits.iter();
    let all: BTreeSet<Version> = match component {
        Component::Cudnn => {
            database.builds.iter().filter_map(|it| it.cudnn.clone()).filter(|it| it.precision() > 1).collect()
        }
        Component::Gcc => toolkits.filter_map(|it| it.max_gcc.clone()).collect(),
        Component::Python => database
            .releases
            .iter()
            .flat_map(|it| it.python.values().flatten())
            .collect::<BTreeSet<_>>()
            .into_iter()
            .cloned()
            .collect(),
        Component::Toolkit => toolkits.map(|it| it.version.into()).collect(),
        Component::Driver => {
            let case = Case::new(database, setup, None);
            toolkits
                .flat_map(|it| [&it.min_driver, &it.ptx_driver])
                .filter_map(|it| Some(case.driver_in(it)?.0.clone()))
                .collect()
        }
    };
    let current = setup.component(component);
    let from = all.iter().take_while(|it| current.as_ref().is_some_and(|current| *it < current)).count();
    let mut versions = outward(all, from);
    // The toolkit that a package was tested with is a better bet than the nearest that shares its names.
    let loaders = setup.packages.iter().filter(|it| component == Component::Toolkit && it.uses_system_cuda());
    let tested: Vec<_> = loaders
        .filter_map(|it| it.build?.value.cuda_max.or(it.build?.value.cuda))
        .map(Version::from)
        .collect();
    versions.sort_by_key(|version| !tested.contains(version));
    versions.retain(|version| Some(version) != current.as_ref());
    versions
}

fn of_package<'a>(database: &'a Database, setup: &Setup<'a>, index: usize) -> Vec<Choice<'a>> {
    let installed = &setup.packages[index];
    let (package, platform) = (installed.package, setup.wheel_platform());
    let releases = database.releases_of(&package.name);
    let from = installed.version.as_ref().map_or(releases.len(), |version| {
        let own = releases.iter().position(|it| installed.release.is_some_and(|own| std::ptr::eq(own, it)));
        own.unwrap_or_else(|| releases.partition_point(|it| it.version < version.value))
    });
    let releases = outward(releases, from).into_iter().filter(|release| !release.withdrawn);
    let all_builds: Vec<_> = database.builds_of(package).collect();
    if all_builds.is_empty() {
        // An extension with no builds of its own comes from the same index as its framework.
        let framework = setup
            .packages
            .iter()
            .find(|it| package.index.is_some() && package.extends.as_ref() == Some(&it.package.name));
        let tag = framework.and_then(Installed::tag).map(String::from);
        return releases
            .map(|release| Choice::Package {
                release,
                distribution: &package.name,
                tag: tag.clone().filter(|_| package.is_indexed(&release.version)),
                extra: None,
            })
            .collect();
    }
    let own_cuda = installed.runtime.map(|it| it.value).or_else(|| installed.build?.value.cuda);
    let wants_cuda = own_cuda.is_some()
        || !setup.gpus.is_empty()
        || installed.version.as_ref().is_none_or(|it| it.quote.is_some());
    let architectures =
        setup.gpus.iter().flat_map(|gpu| &gpu.value.capabilities).filter_map(|it| database.architecture(*it));
    let has_old_gpu = architectures.clone().any(|it| it.last_toolkit.is_some());
    let has_jetson = architectures.clone().any(|it| it.integrated);
    let mut choices = Vec::new();
    for release in releases {
        let of_release =
            || all_builds.iter().copied().filter(|build| build.versions.contains(&release.version));
        let usual =
            own_cuda.or_else(|| of_release().find(|build| build.default.contains(&Platform::Linux))?.cuda);
        let mut builds: Vec<_> = of_release()
            .filter(|it| (it.cuda.is_some() || !wants_cuda) && is_installable(package, it, platform))
            .collect();
        // Builds drop old GPUs silently, so one whose range is unknown is no answer for them.
        builds.retain(|it| !has_old_gpu || !it.sass.is_empty() || it.min_capability.is_some());
        // Before that a Jetson needs the wheels made for it, which the database does not describe.
        builds.retain(|it| !has_jetson || it.cuda >= Some(JETSON_UNIFIED));
        // The default wheel, then the same or a later CUDA, then an earlier one. An old GPU is best served by the earliest.
        // What is compiled is best served by the toolkit's own.
        let usual =
            setup.gcc.as_ref().and(setup.toolkit).map(|it| it.value).or(usual.filter(|_| !has_old_gpu));
        builds.sort_by_key(|build| {
            let number = build.cuda.map_or(0, |cuda| i64::from(cuda.major * 100 + cuda.minor));
            (
                build.cuda.is_some() != wants_cuda,
                !build.distributions.contains(&installed.distribution),
                !build.default.contains(&platform),
                build.cuda < usual,
                if build.cuda < usual { -number } else { number },
            )
        });
        for build in builds {
            let distribution = build
                .distributions
                .iter()
                .find(|it| **it == installed.distribution)
                .unwrap_or(&build.distributions[0]);
            let tag = build.tag.clone().filter(|_| !build.default.contains(&platform));
            let extra = build.extra.as_deref();
            let optional =
                package.runtime == Some(Runtime::System) && extra.is_some() && installed.extra.is_none();
            for extra in optional.then_some(None).into_iter().chain([extra]) {
                choices.push(Choice::Package { release, distribution, tag: tag.clone(), extra });
            }
        }
    }
    choices
}

/// Whether one command installs it, from PyPI or from where the package publishes its builds.
fn is_installable(package: &Package, build: &Build, platform: Platform) -> bool {
    let is_served = build.default.contains(&platform)
        || build.tag.is_some() && package.index.is_some()
        || build.extra.is_some();
    build.platforms.contains(&platform) && is_served
}
