//! Builds the pinned ggml for the chosen chips, and binds it. The work is done by the crate `ggml-hip-build`.

mod build {
    pub mod app;
    pub mod bindings;
    pub mod constants;
}

use build::{app, bindings, constants};
use ggml_hip_build::{Config, Error, Result, Tree};
use std::path::PathBuf;
use std::process::ExitCode;

fn build_ggml() -> Result<()> {
    let config = Config::from_env()?;
    let source_of_bindings = bindings::Source::read(&config)?;
    let tree = Tree::pinned("vendor", &config)?;
    let build = config.prepare(&tree)?;
    // These come before the long part, so that a missing libclang is found at once.
    write("bindings.rs", &bindings::text(source_of_bindings, &tree, build.description())?)?;
    write("built.rs", &constants::text(&tree, build.description()))?;
    let has_hip = build.description().hip_version.is_some();
    build.compile()?.tell_cargo();
    println!("cargo::rerun-if-changed=vendor");
    // Some of our tests call HIP themselves.
    if has_hip {
        println!("cargo::rustc-cfg=hip_backend");
    }
    Ok(())
}

/// Writes a file into Cargo's output folder, and returns that folder.
fn write(name: &str, text: &str) -> Result<PathBuf> {
    let dir = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    match std::fs::write(dir.join(name), text) {
        Ok(()) => Ok(dir),
        Err(cause) => Err(Error::new(format!("cannot write {name} in {}: {cause}", dir.display()))),
    }
}

fn main() -> ExitCode {
    println!(
        "cargo::rustc-check-cfg=cfg(hip_backend, app_ggml, on_host)\ncargo::rerun-if-env-changed={}",
        app::VARIABLE
    );
    let result = std::env::var_os(app::VARIABLE).map_or_else(build_ggml, |file| app::link(file.as_ref()));
    let result = result.inspect_err(|error| eprintln!("ggml-hip-sys: {error}"));
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
