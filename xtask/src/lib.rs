//! What the project's commands and tests share.

pub mod code_objects;
#[path = "../../build/mod.rs"]
pub mod engine;
pub mod private_rocm;

use engine::env::Env;
use engine::error::{Error, Result, Warnings};
use engine::pipeline::Context;
use engine::system::System;
use std::path::Path;
use std::process::Command;

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the checkout")
}

pub fn host_triple() -> Result<String> {
    let version = engine::tool::output_of(Command::new("rustc").arg("-vV"))?;
    let host = version.lines().find_map(|line| line.strip_prefix("host: "));
    host.map(String::from).ok_or_else(|| Error::new("`rustc -vV` names no host"))
}

/// Our environment, plus what Cargo would give the build script with default features.
pub fn build_env() -> Result<Env> {
    let host = host_triple()?;
    Ok(Env::of_process().with("TARGET", &host).with("HOST", &host).with("CARGO_FEATURE_ROCBLAS", "1"))
}

/// For running the engine without Cargo.
pub fn context(env: &Env, out_dir: &Path) -> Context {
    Context {
        system: System::real(env),
        crate_dir: checkout().into(),
        out_dir: out_dir.into(),
        jobserver: None,
        terminal: None,
        warnings: Warnings::default(),
    }
}
