//! The two steps that a caller takes, and what each returns.

use crate::config::builder::{CHECK_ONLY, Config, Scope};
use crate::config::settings::Settings;
use crate::ggml::host::Host;
use crate::ggml::tree::Tree;
use crate::output::cargo_lines::CargoLines;
use crate::output::description::Description;
use crate::pipeline::Pipeline;
use crate::toolchain::gpu::Gpu;
use crate::util::error::{Error, Result};
use crate::util::system::System;
use std::path::{Path, PathBuf};

/// A build that has found its toolchain and tried it, and has not yet compiled ggml.
pub struct Build<'a> {
    config: &'a Config,
    tree: &'a Tree,
    description: Description,
    /// There is none for documentation, which needs nothing compiled.
    pipeline: Option<Pipeline<'a>>,
}

/// The finished libraries.
#[derive(Debug)]
#[must_use = "nothing is linked until `tell_cargo` is called"]
pub struct Artifacts {
    lib_dir: PathBuf,
    lines: CargoLines,
}

impl Config {
    /// Builds `tree`. It is [`Config::prepare`] followed by [`Build::compile`].
    pub fn build(&self, tree: &Tree) -> Result<Artifacts> {
        self.prepare(tree)?.compile()
    }

    /// Builds the HIP backend of the host's own ggml, with the host's ABI. The program then calls `register()` of the
    /// crate `ggml-hip-devices`.
    pub fn build_for(&self, host: &Host) -> Result<Artifacts> {
        // For documentation, a host need not have built anything either.
        if !self.compiles {
            return Ok(self.artifacts(CargoLines::default()));
        }
        let (tree, host) = host.read()?;
        Config { scope: Scope::HipBackend, host: Some(host), ..self.clone() }.build(&tree)
    }

    fn artifacts(&self, mut lines: CargoLines) -> Artifacts {
        self.env.watched().iter().for_each(|name| lines.add("rerun-if-env-changed", name));
        // A program cannot be linked then, and this name makes the linker's error say why.
        if !self.compiles && self.env.unwatched("DOCS_RS").is_none() {
            lines.add("rustc-link-lib", &format!("dylib=ggml-was-not-built--unset-{CHECK_ONLY}"));
        }
        Artifacts { lib_dir: self.out_dir.join("lib"), lines }
    }

    /// Checks the settings, finds the toolchain, and tries it on a tiny kernel. This takes seconds, and finds nearly
    /// everything that can go wrong.
    pub fn prepare<'a>(&'a self, tree: &'a Tree) -> Result<Build<'a>> {
        let pipeline = self.compiles.then(|| Pipeline::prepare(self, tree)).transpose()?;
        let description = match &pipeline {
            Some(Pipeline { settings, toolchain, plan, patches, workspace, .. }) => Description::new(
                settings,
                &toolchain.gpu,
                &plan.kernels,
                patches.edited(&plan.graph),
                &workspace.system,
            ),
            None => {
                let settings = Settings::read(self)?;
                Description::new(&settings, &Gpu::None, &settings.kernels, Vec::new(), &System::real(&self.env))
            }
        };
        Ok(Build { config: self, tree, description, pipeline })
    }
}

impl Build<'_> {
    /// What the libraries will hold.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// Compiles what the cache lacks, and writes the libraries. From an empty cache this takes minutes.
    pub fn compile(self) -> Result<Artifacts> {
        let lines = match &self.pipeline {
            Some(pipeline) if pipeline.settings.dry_run => {
                pipeline.summary().iter().for_each(|(name, value)| eprintln!("{name}: {value}"));
                return Err(Error::new(
                    "stopped before compiling ggml, as GGML_HIP_DRY_RUN asks; everything checked out",
                ));
            }
            Some(pipeline) => pipeline.cargo_lines(pipeline.compile()?)?,
            None => self.lines_of_headers()?,
        };
        Ok(self.config.artifacts(lines))
    }

    /// A dependent's build script may still compile C against ggml's headers.
    fn lines_of_headers(&self) -> Result<CargoLines> {
        let mut lines = CargoLines::default();
        lines.describe_ggml(self.tree, &self.config.out_dir, &self.description.abi_defines)?;
        ["targets", "set_run_path"].iter().for_each(|key| lines.metadata(key, ""));
        Ok(lines)
    }
}

impl Artifacts {
    /// The folder of `libggml-hip.a` and, for [`Scope::Whole`](crate::Scope::Whole), of ggml's other libraries.
    pub fn lib_dir(&self) -> &Path {
        &self.lib_dir
    }

    /// Tells Cargo to link the libraries and ROCm, and to run the script again when a setting, a source or the
    /// toolchain changes. A crate with a `links` key also hands its dependents the keys in `docs/settings.md`.
    pub fn tell_cargo(&self) {
        self.lines.0.iter().for_each(|line| println!("{line}"));
    }
}
