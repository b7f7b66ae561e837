//! `cargo xtask test`

use crate::toolchain::{self, Toolchain};
use cargo_ggml_hip::cargo_messages;
use cargo_ggml_hip::pinned::PinnedToolchain;
use cargo_ggml_hip::private_rocm::Needs;
use xtask::engine::env::Env;
use xtask::engine::error::{Error, Result};
use xtask::engine::machine;
use xtask::engine::system::System;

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

/// The tests under Wine that have one of `filters` in their name, or all. Only Wine starts through `runner`.
pub fn windows(filters: &[&String], runner: Option<&str>, major: Option<u32>) -> Result<()> {
    let env = Env::of_process();
    super::vendor::run()?;
    let toolchain = Toolchain::ensure(&env, Needs { major, rocblas: true, test_tools: true, packages: &[] })?;
    let mut cargo = toolchain.cargo(&env, None)?;
    // With one of its own tests, Cargo builds the tool on the same dependencies as all else.
    let built = cargo_messages::read(cargo.arg("test").args(EVERYTHING).args(["--no-run", "--test=stand_in"]))?;
    let mut programs = built.into_iter().flat_map(|built| built.artifacts).filter_map(|artifact| artifact.executable);
    let tool = programs.find(|it| it.ends_with("cargo-ggml-hip")).ok_or_else(|| Error::new("cannot build the tool"))?;

    let mut cargo = toolchain.cargo(&env, None)?;
    cargo.arg("test").args(EVERYTHING).args(["--test=windows", "--", "--ignored", "--test-threads=1"]).args(filters);
    if runner.is_none() && machine::gpus(&System::real(&env)).is_empty() {
        eprintln!("xtask: SKIPPED the tests that end in on_a_gpu: there is no GPU, and no --runner");
        cargo.arg("--skip=on_a_gpu");
    }
    cargo.env("GGML_HIP_TEST_TOOL", tool);
    toolchain::run(cargo.envs(runner.map(|runner| ("GGML_HIP_TEST_RUNNER", runner))))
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
