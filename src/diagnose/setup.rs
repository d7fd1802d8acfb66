//! Builds the set-up that the relations check from the facts in a scope.

use logdoc_rules::database::{Package, Platform};
use logdoc_rules::fact::Key;
use logdoc_rules::value::Value;
use logdoc_rules::version::{Cuda, Driver, Version};

use super::scope::Scope;
use crate::compat::{Clues, Gpu, Installed, Known, Setup};
use crate::extract::observation::{Fact, Standing};
use crate::knowledge::Knowledge;
use crate::report::{self, Environment};

/// The framework whose banners and reports speak of "the" CUDA, cuDNN and architectures without naming it.
const SELF_DESCRIBING: &str = "torch";

pub fn certainty(fact: &Fact) -> f64 {
    match fact.standing {
        Standing::Assumed | Standing::Stated | Standing::Labelled => 1.0,
        Standing::Derived => 0.9,
        Standing::Mentioned => 0.8,
    }
}

fn known<T>(fact: &Fact, value: T) -> Known<'_, T> {
    Known { value, quote: Some(&fact.quote), certainty: certainty(fact) }
}

fn version<'a>(scope: &Scope<'a>, key: Key) -> Option<Known<'a, Version>> {
    let fact = scope.get(key)?;
    Some(known(fact, fact.value.version()?.clone()))
}

/// A bare major version, as in "CUDA 11", is too vague to check.
fn cuda<'a>(scope: &Scope<'a>, key: Key) -> Option<Known<'a, Cuda>> {
    version(scope, key).filter(|it| it.value.precision() > 1).map(|it| it.with(Cuda::from(&it.value)))
}

fn driver<'a>(scope: &Scope<'a>, key: Key) -> Option<Known<'a, Driver>> {
    version(scope, key).map(|it| it.with(Driver(it.value.clone())))
}

fn gpus<'a>(knowledge: &Knowledge, scope: &Scope<'a>) -> Vec<Known<'a, Gpu>> {
    let (names, stated) = (scope.all(Key::Gpu), scope.all(Key::Capability));
    let capability =
        |fact: &Fact| if let Value::Capability(capability) = fact.value { Some(capability) } else { None };
    let mut gpus: Vec<Known<Gpu>> = Vec::new();
    for fact in &names {
        let Some(name) = fact.value.text() else { continue };
        let beside = stated
            .iter()
            .find(|it| it.quote.place == fact.quote.place && fact.standing != Standing::Assumed)
            .and_then(|it| capability(it));
        let capabilities = beside.map_or_else(|| knowledge.gpus().capabilities(name), |it| vec![it]);
        let is_vague = |gpu: &Known<Gpu>| gpu.value.capabilities.len() != 1;
        let is_truncated = |gpu: &Known<Gpu>| gpu.value.name.as_ref().is_some_and(|it| it.ends_with("..."));
        // Prose repeats what a tool printed, or speaks of other machines; it counts only where it says more.
        let is_weaker = fact.standing > names[0].standing
            && (fact.standing > Standing::Labelled || names[0].standing == Standing::Assumed);
        let gpu = known(fact, Gpu { name: Some(name.into()), capabilities });
        let same = |other: &Known<Gpu>| {
            other.value.name == gpu.value.name
                || other.value.capabilities == gpu.value.capabilities
                    && (is_truncated(other) || is_truncated(&gpu) || fact.standing > Standing::Stated)
        };
        match gpus.iter().position(|other| same(other) || is_vague(other) && is_truncated(other)) {
            Some(at)
                if (is_vague(&gpus[at]) || is_truncated(&gpus[at]))
                    && !is_vague(&gpu)
                    && !is_truncated(&gpu) =>
            {
                gpus[at] = gpu
            }
            None if !is_weaker => gpus.push(gpu),
            _ => {}
        }
    }
    let is_overruled = names.first().is_some_and(|it| it.standing == Standing::Assumed);
    for (fact, capability) in
        stated.iter().filter(|_| !is_overruled).filter_map(|fact| Some((*fact, capability(fact)?)))
    {
        let may_be = |gpu: &&mut Known<Gpu>| {
            gpu.value.capabilities.is_empty() || gpu.value.capabilities.contains(&capability)
        };
        let is_listed = gpus.iter().any(|gpu| gpu.certainty >= certainty(fact));
        match gpus.iter_mut().find(may_be) {
            Some(gpu) => gpu.value.capabilities = vec![capability],
            None if !is_listed => {
                gpus.insert(0, known(fact, Gpu { name: None, capabilities: vec![capability] }))
            }
            None => {}
        }
    }
    gpus
}

/// The set-up, and the index in it of `subject`, the package that failed.
pub fn setup<'a>(
    knowledge: &'a Knowledge,
    scope: &Scope<'a>,
    subject: Option<&'a Package>,
) -> (Setup<'a>, Option<usize>) {
    let os = scope.text(Key::Os);
    let names =
        |key| scope.all(key).into_iter().filter_map(|fact| Some(known(fact, fact.value.text()?))).collect();
    let code = scope.get(Key::Architectures).and_then(|fact| {
        if let Value::Code(code) = &fact.value { Some((fact, known(fact, code.clone()))) } else { None }
    });
    // A framework prints its own list; a command line or a variable gives that of the user's build.
    let (reported_code, own_code) = match code {
        Some((fact, code)) if fact.standing <= Standing::Stated && subject.is_some() => (Some(code), None),
        other => (None, other.map(|(_, code)| code)),
    };
    let mut setup = Setup {
        gpus: gpus(knowledge, scope),
        platform: os.and_then(|os| Platform::named(os).or(Some(Platform::Linux))),
        wsl: os == Some("wsl"),
        pins: &scope.digest.pins,
        driver: driver(scope, Key::Driver).or_else(|| driver(scope, Key::KernelModule)),
        driver_cuda: cuda(scope, Key::DriverCuda),
        kernel_module: driver(scope, Key::KernelModule),
        driver_library: driver(scope, Key::DriverLibrary),
        smi: driver(scope, Key::Smi),
        toolkit: cuda(scope, Key::Toolkit),
        python: version(scope, Key::Python).filter(|it| it.value.precision() > 1),
        gcc: version(scope, Key::Gcc),
        runtime: cuda(scope, Key::Runtime),
        own_code,
        loaded: names(Key::Loaded),
        missing: names(Key::Missing),
        ..Setup::default()
    };
    let versions = scope.packages();
    for fact in &versions {
        if let Some((package, version)) = knowledge.package_of(&fact.name).zip(fact.value.version()) {
            setup.packages.push(Installed::new(package, &fact.name, Some(known(fact, version.clone()))));
        }
    }
    // A banner's `cupy 12.0` and a list's `cupy-cuda11x 12.0` are one installation.
    let named: Vec<_> =
        setup.packages.iter().filter(|it| it.distribution != it.package.name).map(|it| it.package).collect();
    let is_echo = |it: &Installed| {
        it.distribution == it.package.name
            && versions.iter().any(|fact| fact.name == it.distribution && fact.standing > Standing::Stated)
    };
    setup.packages.retain(|it| !(named.iter().any(|package| package.name == it.package.name) && is_echo(it)));
    let index = subject.map(|subject| {
        let listed = setup.packages.iter().rposition(|it| it.package.name == subject.name);
        listed.unwrap_or_else(|| {
            setup.packages.push(Installed::new(subject, &subject.name, None));
            setup.packages.len() - 1
        })
    });
    identify(knowledge, scope, &mut setup, index);
    if let Some(index) = index {
        setup.packages[index].code = reported_code;
    }
    (setup, index)
}

/// Works out which build each package is.
fn identify<'a>(knowledge: &'a Knowledge, scope: &Scope<'a>, setup: &mut Setup<'a>, subject: Option<usize>) {
    let speaker = setup.packages.iter().position(|it| it.package.name == SELF_DESCRIBING).or(subject);
    let denied =
        |key| scope.get(key).filter(|fact| fact.value.text() == Some("no")).map(|fact| known(fact, ()));
    let mentioned_cuda =
        scope.get(Key::Toolkit).filter(|fact| fact.standing > Standing::Stated).and(setup.toolkit);
    let in_use = version(scope, Key::Cudnn);
    // NVIDIA's images hold NVIDIA's own builds, whatever their version looks like.
    let are_vendor_builds = scope.text(Key::Image).is_some_and(|image| image.starts_with("nvcr.io/"));
    for (index, installed) in setup.packages.iter_mut().enumerate() {
        let mut clues = Clues {
            platform: setup.platform,
            toolkit: setup.toolkit.map(|it| it.value),
            mentioned_cuda,
            ..Clues::default()
        };
        if Some(index) == speaker {
            let reported =
                setup.runtime.filter(|_| installed.package.index.is_some() || installed.version.is_none());
            installed.runtime =
                installed.runtime.or(reported).or(setup.toolkit.filter(|_| are_vendor_builds));
            installed.without_cuda =
                installed.without_cuda.or(denied(Key::CudaBuild)).or(denied(Key::ImageGpu));
            clues.cudnn = in_use.clone();
        }
        if !are_vendor_builds {
            installed.identify(knowledge.database(), &clues);
        }
    }
    let is_bundled = speaker.is_some_and(|index| {
        !setup.packages[index].uses_system_cuda() && setup.packages[index].package.name == SELF_DESCRIBING
    });
    setup.cudnn = in_use.filter(|_| !is_bundled).or_else(|| version(scope, Key::SystemCudnn));
}

pub fn environment(scope: &Scope, setup: &Setup) -> Environment {
    let text = |key| scope.get(key).map(|fact| fact.value.to_string());
    let package = |fact: &Fact| (fact.name.clone(), report::Package { version: fact.value.to_string() });
    Environment {
        gpus: setup.gpus.iter().filter_map(|gpu| report::Gpu::named(&gpu.value)).collect(),
        driver: text(Key::Driver).or_else(|| text(Key::KernelModule)),
        driver_cuda: text(Key::DriverCuda),
        toolkit: text(Key::Toolkit),
        cudnn: text(Key::Cudnn).or_else(|| text(Key::SystemCudnn)),
        python: text(Key::Python),
        os: text(Key::Os),
        packages: scope.packages().into_iter().map(package).collect(),
    }
}
