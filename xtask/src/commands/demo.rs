//! `cargo xtask demo`

use crate::toolchain::{self, SAMPLE_CHIP, Toolchain};
use cargo_ggml_hip::cargo_messages;
use cargo_ggml_hip::private_rocm::Needs;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use xtask::code_objects;
use xtask::engine::env::Env;
use xtask::engine::error::{Error, IoContext, Result};

/// The exit status of `examples/generate` when it can neither find nor download the model.
const MODEL_UNAVAILABLE: i32 = 3;

pub fn run(runner: Option<&str>, major: Option<u32>) -> Result<()> {
    let env = Env::of_process();
    if toolchain::needs_sample_chip(&env)? {
        eprintln!("xtask: this machine has no AMD GPU, so the backend is built for {SAMPLE_CHIP} (Radeon 780M)");
    }
    let toolchain = Toolchain::ensure(&env, Needs { major, ..Needs::default() })?;
    let program = build(toolchain.cargo(&env, runner)?.args(["build", "--example", "matmul"]))?;
    list_code_objects(&program)?;
    toolchain::run(toolchain.cargo(&env, runner)?.args(["run", "--quiet", "--example", "matmul"]))?;

    let small_run = ["--raw", "Once upon a time", "--tokens", "3", "--gpu-layers", "1"];
    let full_run = ["What is a GPU good for?", "--tokens", "64"];
    // A runner may be an emulator, on which the whole model takes most of a minute for each token.
    generate(toolchain.cargo(&env, runner)?, if runner.is_some() { &small_run } else { &full_run })
}

fn generate(mut cargo: Command, arguments: &[&str]) -> Result<()> {
    println!("\ngenerate {}", shlex::try_join(arguments.iter().copied()).expect("they hold no NUL"));
    cargo.args(["run", "--quiet", "--example", "generate", "--"]).args(arguments);
    let status = cargo.status().doing("run", "cargo".as_ref())?;
    if status.code() == Some(MODEL_UNAVAILABLE) {
        println!("The language model was skipped, because it could not be downloaded.");
    } else if !status.success() {
        return Err(Error::new(format!("the example `generate` failed ({status})")));
    }
    Ok(())
}

fn build(cargo: &mut Command) -> Result<PathBuf> {
    let artifacts = cargo_messages::read(cargo)?.unwrap_or_default().artifacts;
    let program = artifacts.into_iter().rev().find_map(|artifact| artifact.executable);
    program.map(PathBuf::from).ok_or_else(|| Error::new("the build failed"))
}

fn list_code_objects(program: &Path) -> Result<()> {
    let mut by_target = BTreeMap::<String, (usize, usize, usize)>::new();
    for object in code_objects::in_file(program)? {
        let (objects, kernels, bytes) = by_target.entry(object.target.clone()).or_default();
        (*objects, *kernels, *bytes) = (*objects + 1, *kernels + object.kernels().len(), *bytes + object.elf.len());
    }
    println!("device code in {}:{}", program.display(), if by_target.is_empty() { " none" } else { "" });
    for (target, (objects, kernels, bytes)) in by_target {
        println!("  {target}: {objects} code objects, {kernels} kernels, {:.1} MB unpacked", bytes as f64 / 1e6);
    }
    Ok(())
}
