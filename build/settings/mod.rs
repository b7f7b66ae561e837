//! Everything the user can set, read and checked once. `docs/settings.md` is the reference.

pub mod cpu;
pub mod flags;
pub mod kernels;
pub mod options;
mod platform;

pub use platform::Platform;

use super::cache::CacheSettings;
use super::env::Env;
use super::error::{Error, Result, Warnings, nearest};
use super::isa::IsaSettings;
use super::nvidia::NvidiaSettings;
use super::rocm::RocmSettings;
use super::shipping::Export;
use super::targets::TargetSettings;
use cpu::CpuLevel;
use flags::UserFlags;
use kernels::KernelSet;
use options::Options;
use std::path::PathBuf;

#[derive(Debug, Clone)]
pub struct Settings {
    pub platform: Platform,
    pub targets: TargetSettings,
    pub rocm: RocmSettings,
    /// Set on NVIDIA's platform, where `targets` is empty.
    pub nvidia: Option<NvidiaSettings>,
    pub kernels: KernelSet,
    pub options: Options,
    pub flags: UserFlags,
    pub cpu: CpuLevel,
    pub cache: CacheSettings,
    pub isa: IsaSettings,
    /// A program and its arguments, put before each compile command.
    pub launcher: Vec<String>,
    pub source_dir: Option<PathBuf>,
    pub cargo: PathBuf,
    pub rocblas: bool,
    /// Whether ROCm's libraries are found at run time, not linked.
    pub runtime_loading: bool,
    pub shared: bool,
    pub export: Option<Export>,
    pub bindings: Bindings,
    /// One compiler command for each file, with none of the shortcuts.
    pub plain: bool,
    pub compress: bool,
    pub dry_run: bool,
    pub jobs: usize,
}

/// Whether bindgen runs, or the bindings that come with the package are used.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Bindings {
    Auto,
    Generate,
    Packaged,
}

impl Bindings {
    const CHOICES: &[(&str, Bindings)] =
        &[("auto", Bindings::Auto), ("generate", Bindings::Generate), ("packaged", Bindings::Packaged)];
}

impl Settings {
    pub fn read(env: &Env, warnings: &Warnings) -> Result<Settings> {
        let platform = Platform::read(env)?;
        let nvidia = NvidiaSettings::read(env)?;
        let options = Options::read(env)?;
        let settings = Settings {
            targets: if nvidia.is_some() { TargetSettings::none() } else { TargetSettings::read(env, warnings)? },
            rocm: RocmSettings::read(env, warnings)?,
            kernels: KernelSet::read(env)?,
            flags: UserFlags::read(env, &platform, warnings)?,
            cpu: CpuLevel::read(env, &platform)?,
            cache: CacheSettings::read(env)?,
            isa: IsaSettings::read(env)?,
            launcher: env.words("GGML_HIP_LAUNCHER")?,
            source_dir: env.path("GGML_HIP_SOURCE_DIR")?,
            cargo: env.unwatched("CARGO").unwrap_or("cargo").into(),
            rocblas: read_rocblas(env)?,
            runtime_loading: env.has_feature("runtime-loading"),
            shared: env.has_feature("shared"),
            export: Export::read(env)?,
            bindings: env.choice("GGML_HIP_BINDINGS", Bindings::CHOICES)?.unwrap_or(Bindings::Auto),
            plain: env.switch("GGML_HIP_PLAIN")?.unwrap_or(false),
            compress: env.switch("GGML_HIP_COMPRESS")?.unwrap_or(true),
            dry_run: env.switch("GGML_HIP_DRY_RUN")?.unwrap_or(false),
            jobs: env.unwatched("NUM_JOBS").and_then(|jobs| jobs.parse().ok()).unwrap_or_else(num_cpus::get),
            nvidia,
            options,
            platform,
        };
        warn_of_misspelt_names(env, warnings);
        Ok(settings)
    }
}

fn read_rocblas(env: &Env) -> Result<bool> {
    let choices = [("auto", None), ("rocblas", Some(true)), ("builtin", Some(false)), ("cublas", Some(true))];
    match (env.choice("GGML_HIP_BLAS", &choices)?.flatten(), env.has_feature("rocblas")) {
        (Some(true), false) => Err(Error::new("GGML_HIP_BLAS=rocblas, but the Cargo feature `rocblas` is off")
            .fix("turn the feature on, or unset GGML_HIP_BLAS")),
        (choice, feature) => Ok(choice.unwrap_or(feature)),
    }
}

fn warn_of_misspelt_names(env: &Env, warnings: &Warnings) {
    let known = env.watched();
    let known: Vec<&str> = known.iter().map(String::as_str).collect();
    for name in env.names().filter(|name| name.starts_with("GGML_") && !known.contains(name)) {
        if let Some(meant) = nearest(name, &known).filter(|meant| strsim::damerau_levenshtein(name, meant) == 1) {
            warnings.add(format!("{name} is set, but no such setting exists. Did you mean {meant}?"));
        }
    }
}

/// The items of a list as people type it: in any case, with any common separator, perhaps quoted.
pub fn list_items(text: &str) -> Vec<String> {
    let is_separator = |c: char| c.is_whitespace() || ",;|\"'`[](){}\\\u{feff}“”‘’".contains(c);
    text.split(is_separator).filter(|item| !item.is_empty()).map(str::to_lowercase).collect()
}
