//! Everything the user can set, read and checked once. `docs/settings.md` is the reference.

#[cfg(all(test, unix))]
mod manual_tests;
#[cfg(all(test, unix))]
mod tests;

use crate::config::builder::{Config, Scope};
use crate::config::cache_settings::CacheSettings;
use crate::config::chip_settings::ChipSettings;
use crate::config::cpu::CpuLevels;
use crate::config::features::{Feature, Features};
use crate::config::flags::UserFlags;
use crate::config::host_settings::HostSettings;
use crate::config::isa_settings::IsaSettings;
use crate::config::kernels::{self, KernelSet};
use crate::config::nvidia_settings::NvidiaSettings;
use crate::config::options::Options;
use crate::config::platform::Platform;
use crate::config::rocm_settings::RocmSettings;
use crate::util::env::Env;
use crate::util::error::{Error, Result, Warnings, nearest};
use std::path::PathBuf;

#[derive(Debug, Clone)]
pub struct Settings {
    pub platform: Platform,
    pub scope: Scope,
    pub host: Option<HostSettings>,
    pub gpu: GpuSettings,
    pub kernels: KernelSet,
    pub options: Options,
    pub flags: UserFlags,
    pub cpu: CpuLevels,
    pub cache: CacheSettings,
    pub isa: IsaSettings,
    /// A program and its arguments, put before each compile command.
    pub launcher: Vec<String>,
    pub rocblas: bool,
    /// Whether ROCm's libraries are found at run time, not linked.
    pub runtime_loading: bool,
    pub shared: bool,
    pub rpc: bool,
    /// Whether `cargo ggml-hip bundle` runs the build.
    pub is_bundle: bool,
    pub export: Option<Export>,
    /// Whether each file is one ordinary compiler command, with none of our optimisations.
    pub plain: bool,
    pub compress: bool,
    pub dry_run: bool,
}

/// The platform that `HIP_PLATFORM` chooses, with the settings that only it has.
#[derive(Debug, Clone)]
pub enum GpuSettings {
    Amd { chips: ChipSettings, rocm: RocmSettings },
    Nvidia(NvidiaSettings),
}

/// An install prefix to write, for programs that are not built by Cargo.
#[derive(Debug, Clone)]
pub struct Export {
    pub dir: PathBuf,
    pub layout: Layout,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Layout {
    Libraries,
    Single,
    Plugin,
}

impl Settings {
    pub fn read(config: &Config) -> Result<Settings> {
        let Config { env, platform, warnings, .. } = config;
        let (features, chips) = (&config.features.clone()?, config.chips.clone().transpose()?);
        let gpu = match NvidiaSettings::read(env, chips.clone().map(|chips| chips.nvidia))? {
            Some(nvidia) => GpuSettings::Nvidia(nvidia),
            None => GpuSettings::Amd {
                chips: ChipSettings::read(env, chips.as_ref(), features, warnings)?,
                rocm: RocmSettings::read(env, warnings)?,
            },
        };
        // Shared libraries hold ggml's base too, so only a build of the whole can make them.
        let is_whole = config.scope == Scope::Whole;
        let is_bundle = env.switch("GGML_HIP_BUNDLE")?.unwrap_or(false);
        // It takes another linker, which only the command that starts Cargo can choose.
        if env.switch("GGML_HIP_SELF_CONTAINED")? == Some(true) && !is_bundle && platform.is_linux() {
            return Err(Error::new(
                "GGML_HIP_SELF_CONTAINED is on, but only a bundle's programs can be self-contained",
            )
            .fix("unset it, and take the program from `cargo ggml-hip bundle`; it starts without the rest too"));
        }
        let settings = Settings {
            platform: platform.clone(),
            scope: config.scope,
            host: config.host.clone(),
            gpu,
            kernels: kernels::read(env, config.kernels.clone().transpose()?.map(|set| set.0), config.host.as_ref())?,
            options: Options::read(env, features)?,
            flags: UserFlags::read(env, platform, config.host.as_ref(), warnings)?,
            cpu: CpuLevels::read(env, platform, is_bundle)?,
            cache: CacheSettings::read(env)?,
            isa: IsaSettings::read(env)?,
            launcher: env.words("GGML_HIP_LAUNCHER")?.iter().map(|word| env.with_home(word)).collect(),
            rocblas: read_rocblas(env, features)?,
            runtime_loading: features.contains(&Feature::RuntimeLoading),
            shared: is_whole && features.contains(&Feature::Shared),
            rpc: is_whole && features.contains(&Feature::Rpc),
            is_bundle,
            export: read_export(env)?.filter(|_| is_whole),
            plain: env.switch("GGML_HIP_PLAIN")?.unwrap_or(false),
            compress: env.switch("GGML_HIP_COMPRESS")?.unwrap_or(true),
            dry_run: env.switch("GGML_HIP_DRY_RUN")?.unwrap_or(false),
        };
        warn_of_unknown_names(env, warnings);
        Ok(settings)
    }

    /// Whether the program gets any of ggml from shared libraries, ours or its host's.
    pub fn has_shared_ggml(&self) -> bool {
        self.shared || self.host.as_ref().is_some_and(|host| host.is_shared)
    }
}

fn read_export(env: &Env) -> Result<Option<Export>> {
    let layouts = [("libraries", Layout::Libraries), ("single", Layout::Single), ("plugin", Layout::Plugin)];
    let layout = env.choice("GGML_HIP_EXPORT_LAYOUT", &layouts)?.unwrap_or(Layout::Libraries);
    Ok(env.path("GGML_HIP_EXPORT")?.map(|dir| Export { dir, layout }))
}

fn read_rocblas(env: &Env, features: &Features) -> Result<bool> {
    let choices = [("auto", None), ("rocblas", Some(true)), ("builtin", Some(false)), ("cublas", Some(true))];
    match (env.choice("GGML_HIP_BLAS", &choices)?.flatten(), features.contains(&Feature::Rocblas)) {
        (Some(true), false) => Err(Error::new("GGML_HIP_BLAS=rocblas, but the Cargo feature `rocblas` is off")
            .fix("turn the feature on, or unset GGML_HIP_BLAS")),
        (choice, feature) => Ok(choice.unwrap_or(feature)),
    }
}

/// Options that guides to llama.cpp still name, each with what holds now.
const RETIRED: [(&str, &str); 2] = [
    ("GGML_HIP_UMA", "set GGML_CUDA_ENABLE_UNIFIED_MEMORY=1 when the program runs"),
    ("GGML_HIP_ROCWMMA_FATTN", "attention is built without rocWMMA"),
];

fn warn_of_unknown_names(env: &Env, warnings: &Warnings) {
    for (name, instead) in RETIRED.iter().filter(|(name, _)| env.unwatched(name).is_some()) {
        warnings.add(format!("{name} is set, but this build of ggml has no such option: {instead}"));
    }
    let known = env.watched();
    let known: Vec<&str> = known.iter().map(String::as_str).collect();
    for name in env.names().filter(|name| name.starts_with("GGML_") && !known.contains(name)) {
        if let Some(meant) = nearest(name, &known).filter(|meant| strsim::damerau_levenshtein(name, meant) == 1) {
            warnings.add(format!("{name} is set, but no such setting exists. Did you mean {meant}?"));
        }
    }
}
