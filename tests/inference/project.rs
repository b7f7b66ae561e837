//! A Cargo project of the programs in `programs/`. It is kept between runs, since it takes minutes to build.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use xtask::engine::files;
use xtask::engine::tool::output_of;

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

fn kept(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("inference").join(name)
}

fn source(name: &str) -> PathBuf {
    xtask::checkout().join("tests/inference").join(name)
}

pub fn run(command: &mut Command) -> String {
    output_of(command).unwrap_or_else(|error| panic!("{error}"))
}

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
fn target_dir(features: &str) -> PathBuf {
    match features {
        _ if features.contains("whisper-rs") => kept("target-whisper"),
        _ if features.contains("dynamic-backends") => kept("target-plugin"),
        _ => kept("target"),
    }
}

pub fn cargo(subcommand: &str, program: &str, features: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(&*PROJECT).args([subcommand, "--bin", program, "--features", features]);
    cargo.env("CARGO_TARGET_DIR", target_dir(features)).env("CARGO_BUILD_BUILD_DIR", target_dir(features));
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "0").env("CARGO_INCREMENTAL", "0").env("CARGO_TERM_COLOR", "never");
    cargo.env("CMAKE_PROJECT_INCLUDE", source("cheap.cmake")).env_remove("LD_LIBRARY_PATH");
    // llama-cpp-sys-2 builds again when any GGML_ variable changes.
    for name in ["GGML_HIP_TEST_GGUF", "GGML_HIP_TEST_GPU_LAYERS", "GGML_HIP_TEST_RUNNER"] {
        cargo.env_remove(name);
    }
    cargo
}

pub fn built(program: &str, features: &str) -> PathBuf {
    target_dir(features).join("debug").join(program)
}
