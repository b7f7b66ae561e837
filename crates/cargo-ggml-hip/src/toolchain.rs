//! Runs programs with a ROCm: the installed one if it serves and no version is asked for, else a private one.

use crate::engine::cache_settings::user_cache_dir;
use crate::engine::env::Env;
use crate::engine::error::{Error, IoContext, Result, Warnings};
use crate::engine::rocm::{compiler::Compiler, install, parts};
use crate::engine::rocm_settings::RocmSettings;
use crate::engine::system::System;
use crate::private_rocm::{Needs, PrivateRocm};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

pub enum Toolchain {
    Installed { has_rocblas: bool },
    Private(PrivateRocm),
}

impl Toolchain {
    pub fn ensure(env: &Env, needs: Needs) -> Result<Toolchain> {
        if needs.major.is_some() {
            return PrivateRocm::ensure(&private_dir(env)?, needs).map(Toolchain::Private);
        }
        let reason = match Toolchain::installed(env) {
            Ok(installed) => return Ok(installed),
            Err(reason) => reason,
        };
        eprintln!("Using a private ROCm, because {}", reason.headline());
        let install = System::real(env).distribution().install_rocm();
        let private = PrivateRocm::ensure(&private_dir(env)?, needs);
        private.map(Toolchain::Private).map_err(|cause| cause.fix(format!("or install ROCm: {install}")))
    }

    pub fn installed(env: &Env) -> Result<Toolchain> {
        let (system, warnings) = (System::real(env), Warnings::default());
        let settings = RocmSettings::read(env, &warnings)?;
        let install = install::choose(&settings, &system, &warnings)?;
        Compiler::find(&settings, &install, &system)?;
        Ok(Toolchain::Installed { has_rocblas: parts::include_dir(&install, "hipblas/hipblas.h").is_ok() })
    }

    pub fn existing_private(env: &Env) -> Option<Toolchain> {
        PrivateRocm::existing(&private_dir(env).ok()?).map(Toolchain::Private)
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let (mut command, has_rocblas) = match self {
            Toolchain::Installed { has_rocblas } => (Command::new(program), *has_rocblas),
            Toolchain::Private(private) => (private.command(program), private.has_rocblas()),
        };
        if !has_rocblas && std::env::var_os("GGML_HIP_BLAS").is_none() {
            command.env("GGML_HIP_BLAS", "builtin");
        }
        command
    }

    /// Cargo, with all that it writes in this folder.
    pub fn cargo_in(&self, target_dir: &Path) -> Command {
        let mut cargo = self.command("cargo");
        let build_dir = match self {
            Toolchain::Installed { .. } => target_dir.into(),
            Toolchain::Private(private) => target_dir.join(private.name()),
        };
        cargo.env("CARGO_TARGET_DIR", target_dir).env("CARGO_BUILD_BUILD_DIR", build_dir);
        cargo
    }
}

fn private_dir(env: &Env) -> Result<PathBuf> {
    user_cache_dir(env)
        .ok_or_else(|| Error::new("there is no home folder for a private ROCm").fix("set XDG_CACHE_HOME"))
}

/// Becomes the command, so that its signals and exit status are the user's to see.
pub fn hand_over(command: &mut Command) -> Result<ExitCode> {
    #[cfg(unix)]
    let result = Err(std::os::unix::process::CommandExt::exec(command));
    #[cfg(not(unix))]
    let result = command.status().map(|status| ExitCode::from(status.code().unwrap_or(1) as u8));
    result.doing("run", command.get_program().as_ref())
}
