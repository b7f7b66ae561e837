//! `cargo xtask package`

use crate::toolchain::{self, Toolchain};
use cargo_ggml_hip::cargo_messages;
use cargo_ggml_hip::private_rocm::Needs;
use std::path::PathBuf;
use xtask::engine::env::Env;
use xtask::engine::error::{Error, Result};
use xtask::engine::files;

pub fn run() -> Result<()> {
    super::vendor::run()?;
    let toolchain = Toolchain::ensure(&Env::of_process(), Needs { test_tools: true, ..Needs::default() })?;
    write_bindings(&toolchain)?;
    // To Cargo, the files that git ignores make the tree dirty.
    let mut cargo = toolchain.command("cargo");
    // Verifying the crates for hosts builds those hosts too.
    cargo.env("CMAKE_PROJECT_INCLUDE", xtask::checkout().join("tests/inference/cheap.cmake"));
    cargo.args(["publish", "--workspace", "--dry-run", "--allow-dirty", "--registry=crates-io"]);
    toolchain::run(cargo.env("GGML_HIP_ARCHS", "none").current_dir(xtask::checkout()))
}

/// Has the build script generate them as it does for docs.rs, where it compiles nothing.
pub fn write_bindings(toolchain: &Toolchain) -> Result<()> {
    for (for_msvc, target) in [(false, "x86_64-unknown-linux-gnu"), (true, "x86_64-pc-windows-msvc")] {
        let mut cargo = toolchain.command("cargo");
        cargo.args(["check", "--quiet", "--workspace", "--features=cli", "--example=devices"]);
        cargo.envs([("DOCS_RS", "1"), ("GGML_HIP_BINDINGS", "generate"), ("GGML_HIP_FLAGS", ""), ("HIP_PLATFORM", "")]);
        cargo.env("BINDGEN_EXTRA_CLANG_ARGS", format!("--target={target}"));
        let out_dirs = cargo_messages::read(cargo.current_dir(xtask::checkout()))?.unwrap_or_default().out_dirs;
        let is_ours = |dir: &PathBuf| dir.join("built.rs").is_file() && dir.join("bindings.rs").is_file();
        let out_dir = out_dirs.into_iter().rfind(is_ours);
        let out_dir = out_dir.ok_or_else(|| Error::new(format!("cannot generate the bindings for {target}")))?;
        files::replace(
            &xtask::checkout().join(xtask::packaged_bindings(for_msvc)?),
            files::read(&out_dir.join("bindings.rs"))?,
        )?;
    }
    Ok(())
}
