//! Runs programs with a ROCm, on behalf of this checkout.

pub use cargo_ggml_hip::toolchain::hand_over;

use cargo_ggml_hip::private_rocm::Needs;
use cargo_ggml_hip::toolchain::Toolchain as Rocm;
use std::ffi::OsStr;
use std::process::{Command, ExitCode};
use xtask::engine::chip_settings::ChipSettings;
use xtask::engine::env::Env;
use xtask::engine::error::{Error, IoContext, Result, Warnings};
use xtask::engine::features::Features;
use xtask::engine::machine;
use xtask::engine::nvidia_settings::NvidiaSettings;
use xtask::engine::system::System;
use xtask::engine::tool::display;

/// Built for where there is no GPU: the Radeon 780M, which other builds of ggml fail on.
pub const SAMPLE_CHIP: &str = "gfx1103";

pub struct Toolchain(pub Rocm);

impl Toolchain {
    pub fn ensure(env: &Env, needs: Needs) -> Result<Toolchain> {
        Rocm::ensure(env, needs).map(Toolchain)
    }

    pub fn is_private(&self) -> bool {
        matches!(self.0, Rocm::Private(_))
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.0.command(program);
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
            let triple = xtask::BUILD_MACHINE.to_uppercase().replace('-', "_");
            command.env(format!("CARGO_TARGET_{triple}_RUNNER"), runner);
        }
        Ok(command)
    }
}

/// Whether neither the user nor this machine names a chip.
pub fn needs_sample_chip(env: &Env) -> Result<bool> {
    let is_unnamed = NvidiaSettings::read(env, None)?.is_none()
        && ChipSettings::read(env, None, &Features::default(), &Warnings::default())?.request.is_none();
    Ok(is_unnamed && machine::gpus(&System::real(env)).is_empty())
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().doing("run", command.get_program().as_ref())?;
    if status.success() { Ok(()) } else { Err(Error::new(format!("`{}` failed ({status})", display(command)))) }
}
