//! `Config` and its setters. They chain, so text that does not parse is kept as an error until the build starts.

use crate::config::features::{Feature, Features};
use crate::config::host_settings::HostSettings;
use crate::config::platform::Platform;
use crate::config::values::{Chips, IntoSetting, Kernels};
use crate::util::env::Env;
use crate::util::error::{Result, Warnings};
use std::ffi::OsString;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

pub const CHECK_ONLY: &str = "GGML_HIP_CHECK_ONLY";

/// How much of a ggml tree is built.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// The libraries `ggml`, `ggml-base`, `ggml-cpu` and `ggml-hip`. The HIP backend registers itself.
    Whole,
    /// The static library `ggml-hip` alone, for a ggml that something else builds from the same tree.
    HipBackend,
}

/// What to build, for which GPUs, and where.
///
/// It starts from the user's environment variables, such as `GGML_HIP_ARCHS` and `ROCM_PATH`, which
/// `docs/settings.md` lists. A setter overrides its variable. To give a default that users can still override,
/// turn on a [feature](Config::feature).
#[derive(Debug, Clone)]
pub struct Config {
    pub(crate) env: Env,
    pub(crate) platform: Platform,
    pub(crate) features: Result<Features>,
    pub(crate) chips: Option<Result<Chips>>,
    pub(crate) kernels: Option<Result<Kernels>>,
    pub(crate) scope: Scope,
    pub(crate) host: Option<HostSettings>,
    pub(crate) out_dir: PathBuf,
    pub(crate) jobs: usize,
    pub(crate) compiles: bool,
    pub(crate) is_build_script: bool,
    pub(crate) jobserver: Option<jobserver::Client>,
    pub(crate) terminal: Option<Arc<File>>,
    pub(crate) warnings: Warnings,
}

impl Config {
    /// A build for this machine that writes only to `out_dir` and the cache. Warnings go to standard error.
    ///
    /// A build script uses [`Config::from_env`] instead.
    pub fn new(out_dir: impl Into<PathBuf>) -> Config {
        Config {
            env: Env::of_process(),
            platform: Platform::native(),
            features: Ok(Features::new()),
            chips: None,
            kernels: None,
            scope: Scope::Whole,
            host: None,
            out_dir: out_dir.into(),
            jobs: num_cpus::get(),
            compiles: true,
            is_build_script: false,
            jobserver: None,
            terminal: None,
            warnings: Warnings::printed_by(|warning| eprintln!("warning: {warning}")),
        }
    }

    /// The whole of ggml, which is the default, or only its HIP backend.
    pub fn scope(&mut self, scope: Scope) -> &mut Config {
        self.scope = scope;
        self
    }

    /// A [`Family`](crate::Family), a [`Chip`](crate::Chip), [`Chips`], or text such as `gfx1103,rdna4`. It overrides
    /// `GGML_HIP_ARCHS`.
    pub fn chips(&mut self, chips: impl IntoSetting<Chips>) -> &mut Config {
        self.chips = Some(chips.into_setting());
        self
    }

    /// [`Kernels`], or text such as `lean,q4_k`. It overrides `GGML_HIP_KERNELS`.
    pub fn kernels(&mut self, set: impl IntoSetting<Kernels>) -> &mut Config {
        self.kernels = Some(set.into_setting());
        self
    }

    /// Any setting, by the name of its variable. An empty value unsets it.
    pub fn set(&mut self, name: &str, value: impl Into<OsString>) -> &mut Config {
        // Of two setters for one setting, the later counts.
        self.chips.take_if(|_| name == "GGML_HIP_ARCHS");
        self.kernels.take_if(|_| name == "GGML_HIP_KERNELS");
        self.env.set(name, value);
        self
    }

    /// Turns on a [`Feature`], or the one of this name. A chip or a family is added to those that are built when no
    /// variable names any.
    pub fn feature(&mut self, feature: impl IntoSetting<Feature>) -> &mut Config {
        match (&mut self.features, feature.into_setting()) {
            (Ok(features), Ok(feature)) => _ = features.insert(feature),
            (Ok(_), Err(error)) => self.features = Err(error),
            (Err(_), _) => {}
        }
        self
    }

    /// The Rust target triple to build for.
    pub fn target(&mut self, triple: &str) -> &mut Config {
        self.platform.target = triple.into();
        self
    }

    /// The most compilers that run at once. Free memory may lower it.
    pub fn jobs(&mut self, jobs: usize) -> &mut Config {
        self.jobs = jobs;
        self
    }

    /// Shows one line of progress on this terminal.
    pub fn progress(&mut self, terminal: File) -> &mut Config {
        self.terminal = Some(terminal.into());
        self
    }

    /// Reads a setting of your own as ours are read: in any case, with a helpful error, and watched by Cargo.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        self.env.choice(name, choices)
    }
}
