//! Checks that the whole workspace compiles with the oldest Rust that it promises, for this machine and for Windows.

use crate::toolchain;
use std::path::PathBuf;
use std::process::Command;
use xtask::engine::error::{Error, Result};
use xtask::engine::tool::output_of;

const VERSION: &str = env!("CARGO_PKG_RUST_VERSION");
/// Names the folder of a toolchain, the one with `bin/rustc`, for machines where rustup does not have it.
const VARIABLE: &str = "XTASK_OLDEST_RUST";
const WINDOWS: &str = "x86_64-pc-windows-msvc";

/// Replaces ring's build script, named by its `links` key, which would need Microsoft's C compiler.
const WITHOUT_RINGS_C: &str = "ring_core_0_17_14_.rustc-link-lib=[]";

pub fn check() -> Result<()> {
    let rust = find()?;
    for target in [xtask::BUILD_MACHINE, WINDOWS] {
        let Some(rust) = rust.as_ref().filter(|rust| rust.join("lib/rustlib").join(target).is_dir()) else {
            let fix = format!("Run `rustup toolchain install {VERSION} --target {target}`, or set {VARIABLE}");
            eprintln!("xtask: SKIPPED the check on Rust {VERSION} for {target}, which is not installed. {fix}");
            continue;
        };
        eprintln!("xtask: checking on Rust {VERSION} for {target}");
        let mut cargo = Command::new(rust.join("bin/cargo"));
        cargo.args(["check", "--locked", "--workspace", "--all-targets", "--features", "cli,rpc", "--target", target]);
        // Their hosts would need CMake and a C++ compiler for the target, and make promises of their own.
        cargo.args(["--exclude=ggml-hip-whisper", "--exclude=ggml-hip-llama"]);
        cargo.arg(format!("--config=target.{target}.{WITHOUT_RINGS_C}")).env("RUSTC", rust.join("bin/rustc"));
        // Without this feature, blake3 would need Microsoft's assembler.
        cargo.args((target == WINDOWS).then_some("--features=blake3/pure"));
        // As for docs.rs, our build script then writes the bindings and compiles nothing.
        toolchain::run(cargo.env("DOCS_RS", "1").current_dir(xtask::checkout()))?;
    }
    Ok(())
}

fn find() -> Result<Option<PathBuf>> {
    let Some(folder) = std::env::var_os(VARIABLE).filter(|folder| !folder.is_empty()) else {
        // Each line is a name, perhaps some remarks in brackets, and a folder.
        let list = output_of(Command::new("rustup").args(["toolchain", "list", "--verbose"])).unwrap_or_default();
        let line = list.lines().find(|line| line.starts_with(VERSION));
        return Ok(line.and_then(|line| line.split_once(") ").or(line.split_once([' ', '\t']))).map(|it| it.1.into()));
    };
    let folder = std::path::absolute(&folder).unwrap_or(folder.into());
    match output_of(Command::new(folder.join("bin/rustc")).arg("--version"))? {
        found if found.starts_with(&format!("rustc {VERSION}.")) => Ok(Some(folder)),
        found => Err(Error::new(format!("{VARIABLE} names {}, not Rust {VERSION}", found.trim()))),
    }
}
