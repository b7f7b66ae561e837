//! The Cargo project around the current folder: its settings, and the ggml that it builds.

use crate::engine::env::Env;
use crate::engine::error::{Error, IoContext, Result};
use crate::engine::files;
use crate::engine::platform::BUILD_MACHINE;
use cargo_metadata::{Metadata, MetadataCommand, Package};
use ggml_hip_build::{Config, Feature, Tree};
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, Stdio};

/// A copy of `vendor/pin.toml`, which this crate's package cannot reach.
const PIN: &str = include_str!("pin.toml");

/// The crates whose features are settings of the build.
const OURS: [&str; 3] = ["ggml-hip-sys", "ggml-hip-llama", "ggml-hip-whisper"];

pub struct Project(pub Metadata);

impl Project {
    /// There is none outside a project, or if it uses none of our crates. `arguments` are for `cargo metadata`.
    pub fn find(arguments: &[&OsString]) -> Result<Option<Project>> {
        let here = std::env::current_dir().unwrap_or_default();
        if arguments.is_empty() && !here.ancestors().any(|dir| dir.join("Cargo.toml").is_file()) {
            return Ok(None);
        }
        let project = Project::read(Command::new("cargo").arg("metadata").args(arguments))?;
        Ok(project.package("ggml-hip-devices").is_some().then_some(project))
    }

    pub fn read(cargo_metadata: &mut Command) -> Result<Project> {
        cargo_metadata.args(["--format-version=1", "--filter-platform", BUILD_MACHINE]).stderr(Stdio::inherit());
        let output = cargo_metadata.output().doing("run", "cargo".as_ref())?;
        let metadata = MetadataCommand::parse(String::from_utf8_lossy(&output.stdout));
        metadata.map(Project).map_err(|cause| Error::new("Cargo cannot read the project").caused_by(cause))
    }

    pub fn package(&self, name: &str) -> Option<&Package> {
        self.0.packages.iter().find(|package| *package.name == name)
    }

    pub fn folder_of(&self, name: &str) -> Option<&Path> {
        self.package(name)?.manifest_path.as_std_path().parent()
    }

    /// The ggml of the host, unless the project has ours. Where whisper.cpp shares llama.cpp's, that comes first by name.
    fn hosts_tree(&self) -> Option<Tree> {
        let mut hosts = self.0.packages.iter().filter(|it| it.links.is_some() && self.package(OURS[0]).is_none());
        hosts.find_map(|host| Tree::open(host.manifest_path.parent()?).ok())
    }

    fn features(&self) -> Option<Vec<Feature>> {
        let ours = OURS.iter().find_map(|name| self.package(name))?;
        let node = self.0.resolve.as_ref()?.nodes.iter().find(|node| node.id == ours.id)?;
        Some(node.features.iter().filter_map(|name| name.parse().ok()).collect())
    }
}

/// The variables that a build script gets here: the process's, and those under `[env]` in Cargo's settings.
pub fn variables() -> Result<Env> {
    let mut env = Env::of_process();
    each_configured(|name, value| env.set(name, value)).map(|()| env)
}

fn each_configured(mut set: impl FnMut(&str, &OsStr)) -> Result<()> {
    let settings = cargo_config2::Config::load();
    let settings =
        settings.map_err(|cause| Error::new(format!("cannot read Cargo's settings: {cause}")).caused_by(cause))?;
    let applying = settings.env.iter().filter(|(name, entry)| entry.force || std::env::var_os(name).is_none());
    applying.for_each(|(name, entry)| set(name, &entry.value));
    Ok(())
}

/// A build in `scratch` with the project's settings and features. Without a project, those are ggml-hip-sys's defaults.
pub fn config(project: Option<&Project>, scratch: &Path) -> Result<Config> {
    let mut config = Config::new(scratch);
    each_configured(|name, value| _ = config.set(name, value))?;
    let features = project.and_then(Project::features).unwrap_or(vec![Feature::Rocblas]);
    // The user wants a backend, which `auto` would leave out for want of a ROCm.
    features.into_iter().filter(|feature| *feature != Feature::Auto).for_each(|feature| _ = config.feature(feature));
    if variables()?.text("GGML_HIP_ARCHS")? == Some("auto") {
        config.chips("");
    }
    Ok(config)
}

/// The project's ggml, or else the one that this release pins.
pub fn tree(project: Option<&Project>, config: &Config, scratch: &Path) -> Result<Tree> {
    if let Some(tree) = project.and_then(Project::hosts_tree) {
        return Ok(tree);
    }
    let ours = project.and_then(|project| project.folder_of(OURS[0]));
    files::write(&scratch.join("vendor/pin.toml"), PIN)?;
    Tree::pinned(ours.unwrap_or(scratch).join("vendor"), config)
}

#[test]
fn the_pin_is_the_checkouts() {
    let original = std::fs::read_to_string(xtask::checkout().join("vendor/pin.toml")).unwrap();
    assert_eq!(PIN, original, "copy vendor/pin.toml to crates/cargo-ggml-hip/src/verbs");
}
