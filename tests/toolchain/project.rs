//! Cargo projects outside the checkout that depend on this crate.

use ggml_hip_sys::{KERNELS, LINKS_ROCBLAS, TARGETS};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock};
use support::distribution;
pub use support::distribution::run;
use xtask::engine::files;

static SCRATCH: OnceLock<PathBuf> = OnceLock::new();

/// Projects share one target folder, so that bindgen is compiled once, and take turns with it.
static TURN: Mutex<()> = Mutex::new(());

fn scratch() -> &'static Path {
    SCRATCH.get_or_init(|| tempfile::Builder::new().prefix("ggml hip ").tempdir().unwrap().keep())
}

pub fn remove_all() {
    SCRATCH.get().iter().for_each(|dir| files::remove_dir(dir).unwrap());
}

/// What `cargo package` makes of this crate, unpacked beside our other crates.
pub static PACKAGE: LazyLock<PathBuf> = LazyLock::new(|| {
    distribution::unpack_packages(&scratch().join("packages"));
    scratch().join("packages").join(env!("CARGO_PKG_NAME"))
});

pub fn repository_url() -> String {
    distribution::repository(&scratch().join("repository"))
}

pub struct Project {
    pub dir: PathBuf,
    _turn: MutexGuard<'static, ()>,
}

impl Project {
    pub fn on_package() -> Project {
        let project = Project::new(&format!("path = {:?}", *PACKAGE));
        let patches = distribution::patch_with_packages(PACKAGE.parent().unwrap());
        files::write(&project.dir.join(".cargo/config.toml"), patches).unwrap();
        project
    }

    /// Has the programs `dependent` and `matmul`, and a cdylib.
    pub fn new(source: &str) -> Project {
        let project =
            Project { _turn: TURN.lock().unwrap_or_else(|poison| poison.into_inner()), dir: scratch().join("project") };
        let template = xtask::checkout().join("tests/toolchain/dependent");
        files::mirror(&files::read_all(&template, files::names(&template, "**/*")).unwrap(), &project.dir).unwrap();
        let copy = |from: &str, to: &str| {
            files::write(&project.dir.join(to), files::read(&xtask::checkout().join(from)).unwrap())
        };
        copy("examples/matmul.rs", "src/bin/matmul.rs").unwrap();
        copy("Cargo.lock", "Cargo.lock").unwrap();
        let manifest = format!(
            "[package]\nname = \"dependent\"\nedition = \"2024\"\n[lib]\ncrate-type = [\"cdylib\"]\n[workspace]\n\
             [dependencies]\nggml-hip-sys = {{ {source}, default-features = {LINKS_ROCBLAS} }}\n[build-dependencies]\ncc = \"1\"\n"
        );
        files::write(&project.dir.join("Cargo.toml"), manifest).unwrap();
        project
    }

    /// Builds for what this test program was built for, which the cache already has.
    pub fn cargo(&self, args: &[&str]) -> Command {
        let mut cargo = distribution::cargo(&self.dir, &scratch().join("target"));
        cargo.args(args).env("GGML_HIP_ARCHS", TARGETS.join(",")).env("GGML_HIP_KERNELS", KERNELS.replace("none", ""));
        cargo
    }

    pub fn built(&self, name: &str) -> PathBuf {
        scratch().join("target/debug").join(name)
    }
}

pub fn needs_package() -> Option<&'static str> {
    let is_vendored = xtask::checkout().join("vendor/ggml/LICENSE").is_file();
    TARGETS
        .is_empty()
        .then_some("built without the HIP backend")
        .or((!is_vendored).then_some("run `cargo xtask vendor` first"))
}
