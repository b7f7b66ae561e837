//! `cargo xtask test`

use crate::toolchain::{self, Toolchain};
use xtask::engine::env::Env;
use xtask::engine::error::Result;
use xtask::private_rocm::Needs;

pub fn run(runner: Option<&str>) -> Result<()> {
    let env = Env::of_process();
    toolchain::run(
        std::process::Command::new("cargo").args(["fmt", "--all", "--check"]).current_dir(xtask::checkout()),
    )?;
    super::vendor::run()?;
    let toolchain = Toolchain::ensure(&env, Needs { rocblas: true, test_tools: true })?;
    super::package::write_bindings(&toolchain)?;
    let cargo = |subcommand: &str| {
        let mut command = toolchain.cargo(&env, runner)?;
        command.args([subcommand, "--locked", "--workspace", "--features", "cli"]);
        Ok(command)
    };
    // Some code exists only with the backend, and some only without.
    let lints = ["--all-targets", "--", "--deny", "warnings"];
    toolchain::run(cargo("clippy")?.args(lints).env("GGML_HIP_ARCHS", "none"))?;
    toolchain::run(cargo("clippy")?.args(lints))?;
    super::portability::check()?;
    toolchain::run(cargo("test")?.arg("--no-fail-fast"))
}
