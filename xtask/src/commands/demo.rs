//! `cargo xtask demo`

use crate::toolchain::{self, SAMPLE_CHIP, Toolchain};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use xtask::code_objects;
use xtask::engine::error::{Error, IoContext, Result};
use xtask::private_rocm::Needs;

pub fn run(runner: Option<&str>) -> Result<()> {
    let env = xtask::build_env();
    if toolchain::needs_sample_chip(&env)? {
        eprintln!("xtask: this machine has no AMD GPU, so the backend is built for {SAMPLE_CHIP} (Radeon 780M)");
    }
    let toolchain = Toolchain::ensure(&env, Needs { rocblas: false, test_tools: false })?;
    let program = build(toolchain.cargo(&env, runner)?.args(["build", "--example", "matmul"]))?;
    list_code_objects(&program)?;
    toolchain::run(toolchain.cargo(&env, runner)?.args(["run", "--quiet", "--example", "matmul"]))
}

fn build(cargo: &mut Command) -> Result<PathBuf> {
    let cargo = cargo.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
    let output = cargo.output().doing("run", "cargo".as_ref())?;
    let messages =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map_while(|message| message.ok());
    let program = messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).last();
    program.filter(|_| output.status.success()).ok_or_else(|| Error::new("the build failed"))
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
