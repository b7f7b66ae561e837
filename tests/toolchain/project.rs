//! Cargo projects outside the checkout that depend on this crate.

use ggml_hip_sys::{KERNELS, LINKS_ROCBLAS, TARGETS};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock};
use xtask::engine::files;
use xtask::engine::tool::output_of;

static SCRATCH: OnceLock<PathBuf> = OnceLock::new();

/// Projects share one target folder, so that bindgen is compiled once, and take turns with it.
static TURN: Mutex<()> = Mutex::new(());

fn scratch() -> &'static Path {
    SCRATCH.get_or_init(|| tempfile::Builder::new().prefix("ggml hip ").tempdir().unwrap().keep())
}

pub fn remove_all() {
    SCRATCH.get().iter().for_each(|dir| files::remove_dir(dir).unwrap());
}

pub fn run(command: &mut Command) -> String {
    output_of(command).unwrap_or_else(|error| panic!("{error}"))
}

fn cargo(dir: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    let target = scratch().join("target");
    cargo.current_dir(dir).env("CARGO_TARGET_DIR", &target).env("CARGO_BUILD_BUILD_DIR", target);
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "0").env("CARGO_INCREMENTAL", "0").env("CARGO_TERM_COLOR", "never");
    cargo
}

fn unpacked(package: &str) -> PathBuf {
    scratch().join(format!("{package}-{}", env!("CARGO_PKG_VERSION")))
}

/// What `cargo package` makes of this crate, unpacked beside our other crates.
pub static PACKAGE: LazyLock<PathBuf> = LazyLock::new(|| {
    let packages = xtask::PACKAGES.iter().map(|name| format!("--package={name}"));
    run(cargo(xtask::checkout()).args(["package", "--allow-dirty", "--no-verify"]).args(packages));
    for file in files::matching(scratch(), "target/package/*.crate") {
        run(Command::new("tar").arg("-xf").arg(file).current_dir(scratch()));
    }
    unpacked(env!("CARGO_PKG_NAME"))
});

/// A repository with the checkout's files as they are now, less those that git ignores.
pub fn repository() -> PathBuf {
    let dir = scratch().join("repository");
    let listing =
        run(Command::new("git").args(["ls-files", "-z", "-co", "--exclude-standard"]).current_dir(xtask::checkout()));
    let names = listing.split_terminator('\0').filter(|name| xtask::checkout().join(name).is_file());
    files::mirror(&files::read_all(xtask::checkout(), names.map(String::from)).unwrap(), &dir).unwrap();
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
    for args in [&["init"][..], &["add", "--all"], &["commit", "--message=Snapshot"]] {
        run(Command::new("git").args(identity).args(args).current_dir(&dir));
    }
    dir
}

pub struct Project {
    pub dir: PathBuf,
    _turn: MutexGuard<'static, ()>,
}

impl Project {
    pub fn on_package() -> Project {
        let project = Project::new(&format!("path = {:?}", *PACKAGE));
        // The packages name each other as crates of the registry.
        let others = xtask::PACKAGES.iter().filter(|name| **name != env!("CARGO_PKG_NAME"));
        let patches: String = others.map(|name| format!("{name} = {{ path = {:?} }}\n", unpacked(name))).collect();
        files::write(&project.dir.join(".cargo/config.toml"), format!("[patch.crates-io]\n{patches}")).unwrap();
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
        let mut cargo = cargo(&self.dir);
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
