//! Chooses the whole toolchain of a build.

use crate::config::builder::CHECK_ONLY;
use crate::config::cache_settings::user_cache_dir;
use crate::config::nvidia_settings::Archs;
use crate::config::platform::Platform;
use crate::config::settings::{GpuSettings, Settings};
use crate::config::target::Target;
use crate::toolchain::cpu_tools::{COMPILER_VARIABLES, CpuTools};
use crate::toolchain::cuda::Cuda;
use crate::toolchain::rocm::compiler::Compiler;
use crate::toolchain::rocm::parts::Library;
use crate::toolchain::rocm::{Rocm, install, pinned};
use crate::toolchain::targets::{FELL_BACK, Wanted};
use crate::toolchain::windows_sysroot::{self, WindowsSysroot};
use crate::util::env::Env;
use crate::util::error::{Error, Result, Warnings};
use crate::util::system::System;
use std::path::Path;

#[derive(Debug, Clone)]
pub struct Toolchain {
    pub gpu: Gpu,
    pub cpu: CpuTools,
    /// Where the list of chips came from, for people to read.
    pub origin: String,
}

/// What compiles the kernels, and for which chips.
#[derive(Debug, Clone)]
pub enum Gpu {
    /// The backend has its functions, but no devices.
    None,
    Amd(Box<Rocm>),
    Nvidia(Cuda),
}

impl Toolchain {
    /// `scratch` is where the `cc` crate may try its compilers.
    pub fn find(settings: &Settings, env: &Env, system: &System, scratch: &Path, warnings: &Warnings) -> Result<Self> {
        if let Some(launcher) = settings.launcher.first().filter(|program| system.which(program).is_none()) {
            return Err(Error::new(format!("GGML_HIP_LAUNCHER: the program {launcher:?} was not found"))
                .fix("install it, give its full path, or unset GGML_HIP_LAUNCHER"));
        }
        let (mut gpu, origin) = Gpu::find_amd(settings, system, warnings)?;
        let cpu = match settings.platform.is_msvc() {
            true => tools_for_msvc(&mut gpu, &settings.platform, env, system)?,
            false => CpuTools::find(env, &settings.platform, system, scratch)?,
        };
        // The order is reversed here, because nvcc drives the CPU side's compiler.
        if let GpuSettings::Nvidia(nvidia) = &settings.gpu
            && nvidia.archs != Archs::None
        {
            gpu = Gpu::Nvidia(Cuda::find(nvidia, settings, system, &cpu.cxx).map_err(offer_to_check)?);
        }
        Ok(Toolchain { gpu, cpu, origin })
    }

    /// Whether `auto` has left out the GPU backend.
    pub fn fell_back(&self) -> bool {
        self.origin.starts_with(FELL_BACK)
    }
}

/// Also gives Microsoft's headers to the HIP compiler.
fn tools_for_msvc(gpu: &mut Gpu, platform: &Platform, env: &Env, system: &System) -> Result<CpuTools> {
    COMPILER_VARIABLES.iter().for_each(|name| env.watch(name));
    let sysroot = WindowsSysroot::find(env, platform);
    if let Gpu::Amd(rocm) = gpu {
        rocm.windows_sysroot = sysroot.map_err(offer_to_check)?;
        return CpuTools::for_msvc(platform, system, Some(&rocm.compiler.clang), rocm.windows_sysroot.as_ref());
    }
    // Without kernels, the compiler that the user has given to the `cc` crate may do, with headers of its own.
    let sysroot = if env.unwatched(windows_sysroot::SETTING).is_some() { sysroot? } else { sysroot.unwrap_or(None) };
    let root = user_cache_dir(env).map(|dir| dir.join(pinned::name()));
    let pinned = root.filter(|root| sysroot.is_some() && pinned::name_in(root).is_some());
    CpuTools::for_msvc(platform, system, pinned.map(|root| root.join("bin/clang++")).as_deref(), sysroot.as_ref())
}

impl Gpu {
    /// The ROCm to build with, if the settings ask for one, and where its list of chips came from.
    pub fn find_amd(settings: &Settings, system: &System, warnings: &Warnings) -> Result<(Gpu, String)> {
        let GpuSettings::Amd { chips, rocm: places } = &settings.gpu else {
            return Ok((Gpu::None, "HIP_PLATFORM=nvidia".into()));
        };
        let wanted = Wanted::find(chips, &settings.platform, system, warnings).map_err(offer_to_do_without)?;
        if wanted.items.is_empty() {
            return Ok((Gpu::None, wanted.origin));
        }
        let install = match install::choose(places, &settings.platform, system, warnings) {
            Err(error) if wanted.optional && !places.names_an_install() => {
                return Ok((Gpu::None, Wanted::fall_back_to_none(error.headline(), warnings).origin));
            }
            install => install.map_err(offer_to_do_without)?,
        };
        let compiler = Compiler::find(places, &install, system)?;
        let targets = wanted.targets(&compiler.chips, &settings.platform, warnings)?;
        let rocm = match install.is_pinned {
            true => Rocm::pinned(install, compiler, targets, settings, places)?,
            false => Rocm::complete(install, compiler, targets, settings, system, warnings)?,
        };
        Ok((Gpu::Amd(rocm.into()), wanted.origin))
    }

    pub fn rocm(&self) -> Option<&Rocm> {
        if let Gpu::Amd(rocm) = self { Some(rocm) } else { None }
    }

    pub fn targets(&self) -> Vec<String> {
        match self {
            Gpu::None => Vec::new(),
            Gpu::Amd(rocm) => rocm.targets.iter().map(Target::to_string).collect(),
            Gpu::Nvidia(cuda) => cuda.archs.clone(),
        }
    }

    /// In link order.
    pub fn libraries(&self) -> &[Library] {
        match self {
            Gpu::None => &[],
            Gpu::Amd(rocm) => &rocm.libraries,
            Gpu::Nvidia(cuda) => &cuda.libraries,
        }
    }
}

fn offer_to_do_without(error: Error) -> Error {
    offer_to_check(error.fix(
        "or name any chips by features and turn on the feature `auto`, which builds for the CPU only wherever there is \
         no chip or no ROCm",
    ))
}

/// Cargo does not tell a build script whether it only checks, so the user must.
fn offer_to_check(error: Error) -> Error {
    error.fix(format!("for `cargo check`, clippy or an editor, set {CHECK_ONLY}=1, which compiles nothing"))
}
