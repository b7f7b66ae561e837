//! Runs programs with a ROCm: the installed one if it serves and no version is asked for, else a private one.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use xtask::engine::cache_settings::user_cache_dir;
use xtask::engine::chip_settings::ChipSettings;
use xtask::engine::env::Env;
use xtask::engine::error::{Error, IoContext, Result, Warnings};
use xtask::engine::features::Features;
use xtask::engine::machine;
use xtask::engine::nvidia_settings::NvidiaSettings;
use xtask::engine::rocm::{compiler::Compiler, install, parts};
use xtask::engine::rocm_settings::RocmSettings;
use xtask::engine::system::System;
use xtask::engine::tool::display;
use xtask::private_rocm::{Needs, PrivateRocm};

/// Built for where there is no GPU: the Radeon 780M, which other builds of ggml fail on.
pub const SAMPLE_CHIP: &str = "gfx1103";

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
        eprintln!("xtask: using a private ROCm, because {}", reason.headline());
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
        // The checkout's default reached us through `cargo xtask`, and must not reach another project.
        if std::env::var_os("GGML_HIP_ARCHS").is_some_and(|value| value == "auto") {
            command.env_remove("GGML_HIP_ARCHS");
        }
        command
    }

    /// Starts this command anew inside, for work that runs the engine itself.
    pub fn rerun_xtask(&self) -> Result<ExitCode> {
        let this = std::env::current_exe().doing("find", "xtask".as_ref())?;
        hand_over(self.command(this).args(std::env::args_os().skip(1)))
    }

    /// Cargo in the checkout, building the lean set unless the user chose another.
    pub fn cargo(&self, env: &Env, runner: Option<&str>) -> Result<Command> {
        let mut command = self.command("cargo");
        command.current_dir(xtask::checkout()).env("GGML_HIP_KERNELS", env.text("GGML_HIP_KERNELS")?.unwrap_or("lean"));
        if needs_sample_chip(env)? {
            command.env("GGML_HIP_ARCHS", SAMPLE_CHIP);
        }
        if let Some(runner) = runner {
            let triple = xtask::HOST.to_uppercase().replace('-', "_");
            command.env(format!("CARGO_TARGET_{triple}_RUNNER"), runner);
        }
        Ok(command)
    }
}

/// Whether neither the user nor this machine names a chip.
pub fn needs_sample_chip(env: &Env) -> Result<bool> {
    let is_unnamed = NvidiaSettings::read(env)?.is_none()
        && ChipSettings::read(env, &Features::default(), &Warnings::default())?.request.is_none();
    Ok(is_unnamed && machine::gpus(&System::real(env)).is_empty())
}

fn private_dir(env: &Env) -> Result<PathBuf> {
    user_cache_dir(env)
        .ok_or_else(|| Error::new("there is no home folder for a private ROCm").fix("set XDG_CACHE_HOME"))
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().doing("run", command.get_program().as_ref())?;
    if status.success() { Ok(()) } else { Err(Error::new(format!("`{}` failed ({status})", display(command)))) }
}

/// Becomes the command, so that its signals and exit status are the user's to see.
pub fn hand_over(command: &mut Command) -> Result<ExitCode> {
    #[cfg(unix)]
    let result = Err(std::os::unix::process::CommandExt::exec(command));
    #[cfg(not(unix))]
    let result = command.status().map(|status| ExitCode::from(status.code().unwrap_or(1) as u8));
    result.doing("run", command.get_program().as_ref())
}
