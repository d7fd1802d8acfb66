//! A machine and its software, as far as they are known.

use logdoc_rules::cause::Component;
use logdoc_rules::database::Platform;
use logdoc_rules::gpu_code::{Capability, GpuCode};
use logdoc_rules::version::{Cuda, Driver, Version};

use super::{Installed, Pin};
use crate::extract::observation::Quote;
use crate::instructions::shell::Dialect;

/// A value, the line that gave it, and how far it can be believed, from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Known<'a, T> {
    pub value: T,
    pub quote: Option<&'a Quote>,
    pub certainty: f64,
}

impl<'a, T> Known<'a, T> {
    /// A value that the user gave.
    pub fn given(value: T) -> Self {
        Self { value, quote: None, certainty: 1.0 }
    }

    /// Another value that is known from the same line.
    pub fn with<U>(&self, value: U) -> Known<'a, U> {
        Known { value, quote: self.quote, certainty: self.certainty }
    }

    pub fn doubted(self, certainty: f64) -> Self {
        Self { certainty: self.certainty.min(certainty), ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Gpu {
    /// Absent where a log gives a capability alone.
    pub name: Option<String>,
    /// Several for an ambiguous name; none for one that the database lacks.
    pub capabilities: Vec<Capability>,
}

#[derive(Clone, Debug, Default)]
pub struct Setup<'a> {
    pub gpus: Vec<Known<'a, Gpu>>,
    /// Whose wheels it takes.
    pub platform: Option<Platform>,
    /// WSL takes Linux's wheels and Windows' driver.
    pub wsl: bool,
    pub driver: Option<Known<'a, Driver>>,
    /// The newest CUDA that the driver says it runs.
    pub driver_cuda: Option<Known<'a, Cuda>>,
    pub kernel_module: Option<Known<'a, Driver>>,
    pub driver_library: Option<Known<'a, Driver>>,
    pub smi: Option<Known<'a, Driver>>,
    pub toolkit: Option<Known<'a, Cuda>>,
    /// The cuDNN that a package with none of its own would load.
    pub cudnn: Option<Known<'a, Version>>,
    pub python: Option<Known<'a, Version>>,
    /// Given only where something is compiled with the toolkit.
    pub gcc: Option<Known<'a, Version>>,
    pub packages: Vec<Installed<'a>>,
    /// The CUDA of a program that is none of `packages`.
    pub runtime: Option<Known<'a, Cuda>>,
    /// What the user's own program or extension was compiled for.
    pub own_code: Option<Known<'a, GpuCode>>,
    /// The CUDA libraries that loaded, and those that did not, by name.
    pub loaded: Vec<Known<'a, &'a str>>,
    pub missing: Vec<Known<'a, &'a str>>,
    /// The error lines, by which some defects are known.
    pub errors: Vec<&'a str>,
    /// The path of its Python, and the shell that commands for it are typed in.
    pub executable: Option<String>,
    pub dialect: Dialect,
    /// What the project that it runs allows.
    pub pins: &'a [Pin],
}

impl Setup<'_> {
    /// The version of a part of the system.
    pub fn component(&self, component: Component) -> Option<Version> {
        match component {
            Component::Cudnn => self.cudnn.as_ref().map(|it| it.value.clone()),
            Component::Gcc => self.gcc.as_ref().map(|it| it.value.clone()),
            Component::Python => self.python.as_ref().map(|it| it.value.clone()),
            Component::Toolkit => self.toolkit.map(|it| it.value.into()),
            Component::Driver => self.driver.as_ref().map(|it| it.value.0.clone()),
        }
    }

    /// Whose wheels it is judged by: Linux's, where the system is unknown.
    pub fn wheel_platform(&self) -> Platform {
        self.platform.unwrap_or(Platform::Linux)
    }

    /// Whose driver numbers it has.
    pub fn driver_platform(&self) -> Option<Platform> {
        if self.wsl { Some(Platform::Windows) } else { self.platform }
    }

    /// Whether anything uses the system's toolkit and cuDNN. Wheels that bring their own ignore them.
    pub fn uses_system_cuda(&self) -> bool {
        self.gcc.is_some()
            || self.packages.is_empty()
            || self.packages.iter().any(Installed::uses_system_cuda)
    }
}
