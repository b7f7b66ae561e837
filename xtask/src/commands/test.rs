//! `cargo xtask test`

use crate::toolchain::{self, Toolchain};
use cargo_ggml_hip::pinned::PinnedToolchain;
use cargo_ggml_hip::private_rocm::Needs;
use xtask::engine::env::Env;
use xtask::engine::error::Result;

/// Every run of Cargo takes these, so that each dependency is compiled with one set of features.
const EVERYTHING: [&str; 3] = ["--locked", "--workspace", "--features=cli,rpc,ggml-hip-llama/whisper"];

pub fn run(runner: Option<&str>, major: Option<u32>) -> Result<()> {
    let env = Env::of_process();
    toolchain::run(
        std::process::Command::new("cargo").args(["fmt", "--all", "--check"]).current_dir(xtask::checkout()),
    )?;
    super::vendor::run()?;
    // One test runs a program on an old CPU.
    let packages = &["qemu-user".into()];
    let toolchain = Toolchain::ensure(&env, Needs { major, rocblas: true, test_tools: true, packages })?;
    if PinnedToolchain::runs_here() {
        cargo_ggml_hip::toolchain::Toolchain::pinned(&env, None)?;
    }
    super::package::write_bindings(&toolchain)?;
    let cargo = |subcommand: &str| {
        let mut command = toolchain.cargo(&env, runner)?;
        command.arg(subcommand).args(EVERYTHING);
        command.env("CMAKE_PROJECT_INCLUDE", xtask::checkout().join("tests/inference/cheap.cmake"));
        Ok(command)
    };
    // Some code exists only with the backend, and some only without.
    let lints = ["--all-targets", "--", "--deny", "warnings"];
    toolchain::run(cargo("clippy")?.args(lints).env("GGML_HIP_ARCHS", "none"))?;
    toolchain::run(cargo("clippy")?.args(lints))?;
    super::portability::check()?;
    toolchain::run(cargo("test")?.arg("--no-fail-fast"))
}

/// The tests on the real inference crates. Only their apps start through `runner`, and not the compilers.
pub fn hosts(filter: &str, runner: Option<&str>, major: Option<u32>) -> Result<()> {
    let env = Env::of_process();
    super::vendor::run()?;
    let mut cargo =
        Toolchain::ensure(&env, Needs { major, rocblas: true, test_tools: true, packages: &[] })?.cargo(&env, None)?;
    cargo.arg("test").args(EVERYTHING).args(["--test=inference", "--", "--test-threads=1", "--nocapture", filter]);
    toolchain::run(cargo.env("GGML_HIP_TEST_HOSTS", "1").envs(runner.map(|runner| ("GGML_HIP_TEST_RUNNER", runner))))
}
