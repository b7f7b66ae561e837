//! The programs in `programs/`, which use a host together with an export or with ggml-hip-sys.

use crate::app::{self, kept, source};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use xtask::engine::files;

const MANIFEST: &str = r#"[package]
name = "programs"
edition = "2024"
[workspace]
[dependencies]
ggml-hip-sys = { path = CHECKOUT, optional = true }
llama-cpp-2 = { version = "=0.1.161", default-features = false, optional = true }
whisper-rs = { version = "=0.16.0", optional = true }
# Keeps the features of the build tools the same for every program.
[build-dependencies]
cc = { version = "1", features = ["parallel"] }
quote = "1"
"#;

fn export(name: &str, layout: &str) -> PathBuf {
    let scratch = tempfile::tempdir().unwrap();
    let mut config = xtask::config(scratch.path());
    config.set("GGML_HIP_EXPORT", kept(name)).set("GGML_HIP_EXPORT_LAYOUT", layout).feature("runtime-loading");
    drop(config.build(xtask::pinned_tree().unwrap()).unwrap());
    kept(name)
}

pub static PREFIX: LazyLock<PathBuf> = LazyLock::new(|| export("prefix", "libraries"));
pub static PLUG_IN: LazyLock<PathBuf> = LazyLock::new(|| export("plugin", "plugin").join("libggml-hip.so"));

static PROJECT: LazyLock<PathBuf> = LazyLock::new(|| {
    let (template, dir) = (source("programs"), kept("project"));
    for name in files::names(&template, "**/*.rs") {
        files::write(&dir.join(&name), files::read(&template.join(&name)).unwrap()).unwrap();
    }
    files::write(&dir.join("Cargo.toml"), MANIFEST.replace("CHECKOUT", &format!("{:?}", xtask::checkout()))).unwrap();
    if !dir.join("Cargo.lock").exists() {
        std::fs::copy(xtask::checkout().join("Cargo.lock"), dir.join("Cargo.lock")).unwrap();
    }
    dir
});

/// One for each CMake build, so that they can run at once, and none finds another's `libggml`.
fn target_dir(features: &str) -> &'static str {
    match features {
        _ if features.contains("whisper-rs") => "target-whisper",
        _ if features.contains("dynamic-backends") => "target-plugin",
        _ => "target-system",
    }
}

pub fn cargo(subcommand: &str, program: &str, features: &str) -> Command {
    let mut cargo = app::cargo(&PROJECT, target_dir(features));
    cargo.args([subcommand, "--bin", program, "--features", features]);
    cargo.env("CMAKE_PROJECT_INCLUDE", source("cheap.cmake")).env("GGML_HIP_KERNELS", ggml_hip_sys::KERNELS);
    cargo
}

pub fn built(program: &str, features: &str) -> PathBuf {
    kept(target_dir(features)).join("debug").join(program)
}
