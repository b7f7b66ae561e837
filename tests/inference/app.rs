//! A Cargo project outside the checkout. It is kept between runs, since it takes minutes to build.

use ggml_hip_sys::TARGETS;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use support::distribution::{self, run};
use xtask::engine::cache_settings::user_cache_dir;
use xtask::engine::env::Env;
use xtask::engine::files;

#[derive(Clone, Copy, PartialEq)]
pub enum Device {
    Cpu,
    Gpu,
}

/// Why the tests on this device cannot run, if they cannot.
pub fn skip_reason(device: Device) -> Option<&'static str> {
    let has_gpu = env::var_os("GGML_HIP_TEST_RUNNER").is_some() || support::gpu_chip().is_some();
    if env::var_os("GGML_HIP_TEST_HOSTS").is_none() {
        Some("slow; run `cargo xtask test --hosts`")
    } else {
        (device == Device::Gpu && !has_gpu).then_some("no GPU, and no --runner")
    }
}

/// The words that start a program on this device, without an override.
pub fn runner(device: Device) -> Vec<String> {
    let mut words = ["env", "-u", "HSA_OVERRIDE_GFX_VERSION"].map(String::from).to_vec();
    match device {
        Device::Cpu => words.push("HIP_VISIBLE_DEVICES=-1".into()),
        Device::Gpu => words.extend(Env::of_process().words("GGML_HIP_TEST_RUNNER").unwrap()),
    }
    words
}

pub fn kept(name: &str) -> PathBuf {
    user_cache_dir(&Env::of_process()).expect("there is a home folder").join("inference").join(name)
}

pub fn source(name: &str) -> PathBuf {
    xtask::checkout().join("tests/inference").join(name)
}

/// Cargo with no setting of ours but the chips. Hosts hand every `GGML_` variable to CMake, and rebuild for it.
pub fn cargo(dir: &Path, target: &str) -> Command {
    let mut cargo = distribution::cargo(dir, &kept(target));
    for name in Env::of_process().names().filter(|name| name.starts_with("GGML_")) {
        cargo.env_remove(name);
    }
    cargo.env("GGML_HIP_ARCHS", TARGETS.join(",")).env_remove("LD_LIBRARY_PATH");
    cargo
}

/// Where an app gets our crates from.
#[derive(Clone, Copy)]
pub enum Origin {
    Git,
    Packages,
}

pub static URL: LazyLock<String> = LazyLock::new(|| distribution::repository(&kept("repository")));
static PACKAGES: LazyLock<()> = LazyLock::new(|| distribution::unpack_packages(&kept("packages")));

#[derive(Clone)]
pub struct App {
    pub name: String,
    /// The target folder. Hosts that leave shared libraries there need one each.
    pub target: &'static str,
    pub origin: Origin,
    /// Lines of the manifest. In them, `OURS(name)` says where one of our crates is.
    pub dependencies: String,
    /// Within the checkout.
    pub main: &'static str,
    /// For an app with a build script of its own, the `links` key of its host.
    pub links: Option<&'static str>,
    pub variables: Vec<(&'static str, PathBuf)>,
}

impl App {
    pub fn new(name: &str, main: &'static str, dependencies: &str) -> App {
        let (name, dependencies) = (name.into(), dependencies.into());
        App { name, target: "target", origin: Origin::Packages, dependencies, main, links: None, variables: Vec::new() }
    }

    /// Sets a variable for its build.
    pub fn set(mut self, name: &'static str, value: impl Into<PathBuf>) -> App {
        self.variables.push((name, value.into()));
        self
    }

    /// The host's own code is not optimised, which saves up to ten minutes.
    pub fn with_cheap_host(self) -> App {
        self.set("CMAKE_PROJECT_INCLUDE", source("cheap.cmake"))
    }

    /// Writes the project, and returns a Cargo that works on it.
    pub fn cargo(&self, subcommand: &str) -> Command {
        let dir = kept("apps").join(&self.name);
        let mut manifest = format!(
            "[package]\nname = {:?}\nedition = \"2024\"\n[workspace]\n[dependencies]\n{}\n",
            self.name, self.dependencies
        );
        let mut content = files::read_all(&source("apps"), files::names(&source("apps"), "*.rs")).unwrap();
        content.insert("main.rs".into(), files::read(&xtask::checkout().join(self.main)).unwrap());
        if let Some(links) = self.links {
            manifest += "ggml-hip-devices = { OURS(ggml-hip-devices) }\n[build-dependencies]\nggml-hip-build = { OURS(ggml-hip-build) }\n";
            let script = String::from_utf8_lossy(&content["build_for_host.rs"]).replace("LINKS", links);
            files::write(&dir.join("build.rs"), script).unwrap();
        }
        for name in xtask::PACKAGES {
            let place = match self.origin {
                Origin::Git => format!("git = {:?}", *URL),
                Origin::Packages => format!("path = {:?}", kept("packages").join(name)),
            };
            manifest = manifest.replace(&format!("OURS({name})"), &place);
        }
        match self.origin {
            // The lock file would hold an earlier run's commit.
            Origin::Git => drop(std::fs::remove_file(dir.join("Cargo.lock"))),
            Origin::Packages => {
                LazyLock::force(&PACKAGES);
                manifest += &distribution::patch_with_packages(&kept("packages"));
            }
        }
        files::mirror(&content, &dir.join("src")).unwrap();
        files::write(&dir.join("Cargo.toml"), manifest).unwrap();
        let mut cargo = cargo(&dir, self.target);
        cargo.arg(subcommand).envs(self.variables.iter().cloned());
        cargo
    }

    pub fn program(&self) -> PathBuf {
        kept(self.target).join("debug").join(&self.name)
    }

    /// Builds the app, and returns the command that starts it outside Cargo.
    pub fn on(&self, device: Device) -> Command {
        run(&mut self.cargo("build"));
        let words = runner(device);
        let mut command = Command::new(&words[0]);
        // A host with shared libraries leaves them beside the program.
        command.args(&words[1..]).arg(self.program()).env("LD_LIBRARY_PATH", self.program().with_file_name(""));
        command
    }
}
