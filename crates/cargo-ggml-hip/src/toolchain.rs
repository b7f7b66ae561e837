//! Runs programs with a ROCm: the installed one, else the pinned toolchain, or a private one for what that lacks.

use crate::engine::cache_settings::user_cache_dir;
use crate::engine::env::Env;
use crate::engine::error::{Error, IoContext, Result, Warnings};
use crate::engine::platform::Platform;
use crate::engine::rocm::install::{self, Install};
use crate::engine::rocm::{compiler::Compiler, parts};
use crate::engine::rocm_settings::RocmSettings;
use crate::engine::system::System;
use crate::pinned::PinnedToolchain;
use crate::private_rocm::{Needs, PrivateRocm};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const SELF_CONTAINED: &str = "GGML_HIP_SELF_CONTAINED";

pub enum Toolchain {
    Installed { has_rocblas: bool },
    Pinned(PinnedToolchain),
    Private(PrivateRocm),
}

impl Toolchain {
    pub fn ensure(env: &Env, needs: Needs) -> Result<Toolchain> {
        if needs.major.is_some() {
            return PrivateRocm::ensure(env, &cache_dir(env)?, needs).map(Toolchain::Private);
        }
        let is_pinned_enough = PinnedToolchain::runs_here() && !needs.go_beyond_hip();
        let own = match Toolchain::of_plain_cargo(env) {
            Ok(Toolchain::Pinned(_)) if !is_pinned_enough => {
                PrivateRocm::ensure(env, &cache_dir(env)?, needs).map(Toolchain::Private)
            }
            Ok(found) => return Ok(found),
            Err(reason) if is_pinned_enough => {
                eprintln!("Using the pinned toolchain, because {}", reason.headline());
                Toolchain::pinned(env, None)
            }
            Err(reason) => {
                eprintln!("Using a private ROCm, because {}", reason.headline());
                PrivateRocm::ensure(env, &cache_dir(env)?, needs).map(Toolchain::Private)
            }
        };
        own.map_err(|cause| cause.fix(format!("or install ROCm: {}", System::real(env).distribution().install_rocm())))
    }

    /// `files` is a folder that has the packages, or is to get them.
    pub fn pinned(env: &Env, files: Option<&Path>) -> Result<Toolchain> {
        PinnedToolchain::ensure(env, &cache_dir(env)?, files).map(Toolchain::Pinned)
    }

    /// A bundle is the same whichever ROCm is installed, unless it needs more than the pinned toolchain has.
    pub fn for_bundle(env: &Env, needs: Needs) -> Result<Toolchain> {
        if PinnedToolchain::runs_here() && !needs.go_beyond_hip() {
            return Toolchain::pinned(env, None);
        }
        if is_self_contained(env)? {
            // `cargo_in` takes the compilers for the CPU, and the linker, from it.
            Toolchain::pinned(env, None)?;
        }
        Toolchain::ensure(env, needs)
    }

    /// The installed or pinned one that a build finds by itself.
    pub fn of_plain_cargo(env: &Env) -> Result<Toolchain> {
        let (settings, install) = install_found(env)?;
        if install.is_pinned {
            let damaged = || Error::new(format!("files are missing from {}", install.root.display()));
            return PinnedToolchain::at(&install.root).map(Toolchain::Pinned).ok_or_else(damaged);
        }
        Compiler::find(&settings, &install, &System::real(env))?;
        Ok(Toolchain::Installed { has_rocblas: parts::include_dir(&install, "hipblas/hipblas.h").is_ok() })
    }

    pub fn existing_private(env: &Env) -> Option<Toolchain> {
        PrivateRocm::existing(&cache_dir(env).ok()?).map(Toolchain::Private)
    }

    fn has_rocblas(&self) -> bool {
        match self {
            Toolchain::Installed { has_rocblas } => *has_rocblas,
            Toolchain::Pinned(_) => false,
            Toolchain::Private(private) => private.has_rocblas(),
        }
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = match self {
            Toolchain::Private(private) => private.command(program),
            _ => Command::new(program),
        };
        if let Toolchain::Pinned(pinned) = self {
            // Variables are set only where they must be, since each makes Cargo build again after a plain `cargo build`.
            if !install_found(&Env::of_process()).is_ok_and(|(_, install)| install.is_pinned) {
                pinned.impose_on(&mut command);
            }
            pinned.lend_libclang(&mut command);
        } else if !self.has_rocblas() && std::env::var_os("GGML_HIP_BLAS").is_none() {
            command.env("GGML_HIP_BLAS", "builtin");
        }
        // Most commands build nothing for Windows. The build script of one that does says what is missing.
        let _ = prepare_for_windows(&mut command);
        command
    }

    /// Cargo for a bundle, with all that it writes in this folder. What it builds starts on old systems too.
    pub fn cargo_in(&self, target_dir: &Path) -> Command {
        let (env, mut cargo, mut build_dir) = (Env::of_process(), self.command("cargo"), target_dir.to_owned());
        match self {
            Toolchain::Installed { .. } => {}
            Toolchain::Pinned(pinned) => pinned.impose_on(&mut cargo),
            Toolchain::Private(private) => build_dir.push(private.name()),
        }
        let pinned = cache_dir(&env).ok().and_then(|dir| PinnedToolchain::existing(&dir));
        // The build reports a setting that is not valid.
        if let Some(pinned) = pinned.filter(|_| is_self_contained(&env).unwrap_or(false)) {
            pinned.make_portable(&mut cargo);
            // A host's CMake build does not survive a change of compiler.
            build_dir.extend(pinned.root().file_name());
        }
        cargo.env("CARGO_TARGET_DIR", target_dir).env("CARGO_BUILD_BUILD_DIR", build_dir);
        cargo
    }
}

/// `GGML_HIP_BLAS=rocblas` is also a setting of programs that run, so it alone must not download 4 GB.
pub fn is_rocblas_set_and_there(env: &Env) -> Result<bool> {
    if !env.text("GGML_HIP_BLAS")?.is_some_and(|choice| choice.eq_ignore_ascii_case("rocblas")) {
        return Ok(false);
    }
    if Toolchain::of_plain_cargo(env).into_iter().chain(Toolchain::existing_private(env)).any(|it| it.has_rocblas()) {
        return Ok(true);
    }
    Err(Error::new("GGML_HIP_BLAS=rocblas, but there is no rocBLAS here")
        .fix("unset it, or run `cargo ggml-hip setup --rocblas`, which sets up a private ROCm of 5.7 GB"))
}

/// Whichever ROCm serves Linux, the pinned toolchain is the one that builds for Windows from there.
pub fn prepare_for_windows(command: &mut Command) -> Result<()> {
    let env = Env::of_process();
    let pinned = cache_dir(&env).ok().and_then(|dir| PinnedToolchain::existing(&dir));
    pinned.map_or(Ok(()), |pinned| pinned.lend_windows_compilers(&env, command))
}

fn is_self_contained(env: &Env) -> Result<bool> {
    Ok(PinnedToolchain::runs_here() && env.switch(SELF_CONTAINED)?.unwrap_or(true))
}

fn install_found(env: &Env) -> Result<(RocmSettings, Install)> {
    let warnings = Warnings::default();
    let settings = RocmSettings::read(env, &warnings)?;
    let install = install::choose(&settings, &Platform::native(), &System::real(env), &warnings)?;
    Ok((settings, install))
}

fn cache_dir(env: &Env) -> Result<PathBuf> {
    user_cache_dir(env).ok_or_else(|| Error::new("there is no home folder for a toolchain").fix("set XDG_CACHE_HOME"))
}

/// Becomes the command, so that its signals and exit status are the user's to see.
pub fn hand_over(command: &mut Command) -> Result<ExitCode> {
    #[cfg(unix)]
    let result = Err(std::os::unix::process::CommandExt::exec(command));
    #[cfg(not(unix))]
    let result = command.status().map(|status| ExitCode::from(status.code().unwrap_or(1) as u8));
    result.doing("run", command.get_program().as_ref())
}
