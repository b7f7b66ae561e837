//! `export`. It runs the engine itself, and so needs no Rust on a machine that has ggml's sources.

use super::project::{self, Project};
use crate::engine::chip_list::Request;
use crate::engine::env::list_items;
use crate::engine::error::{IoContext, Result};
use crate::engine::pipeline::Pipeline;
use crate::engine::settings::{GpuSettings, Settings};
use crate::engine::{export, files, process};
use crate::private_rocm::Needs;
use crate::toolchain::Toolchain;
use ggml_hip_build::{Config, Tree};
use std::fs::File;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

/// Write ggml's shared libraries, headers and package files to a folder
#[derive(clap::Args)]
pub struct Options {
    dir: PathBuf,
    /// Everything in one library
    #[arg(long)]
    single: bool,
    /// Only the backend, as a module for GGML_BACKEND_PATH
    #[arg(long, conflicts_with = "single")]
    plugin: bool,
    /// Features of ggml-hip-sys to turn on
    #[arg(long, value_name = "LIST", default_value = "")]
    features: String,
    /// The Rust target to build for
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Another ggml than the project's, or the pinned one
    #[arg(long, value_name = "SOURCES")]
    pub ggml: Option<PathBuf>,
}

pub fn run(options: &Options, project: Option<&Project>, needs: Needs) -> Result<ExitCode> {
    let (scratch, env) = (super::scratch()?, project::variables()?);
    let mut config = project::config(project, scratch.path())?;
    configure(options, &mut config)?;
    let settings = Settings::read(&config)?;
    let tree = options.ggml.as_ref().map_or_else(|| project::tree(project, &config, scratch.path()), Tree::open)?;
    if matches!(&settings.gpu, GpuSettings::Amd { chips, .. } if !matches!(chips.request, Some((_, Request::None))))
        && env.unwatched(super::INSIDE).is_none()
        && let private @ Toolchain::Private(_) = Toolchain::ensure(&env, needs)?
    {
        // This process becomes the other, and would never remove the folder.
        drop(scratch);
        return super::run_again_in(&private);
    }
    process::catch_signals();
    let build = Pipeline::prepare(&config, &tree)?;
    build.summary().iter().for_each(|(name, value)| eprintln!("{name}: {value}"));
    if !settings.dry_run {
        build.compile()?;
        let export = settings.export.as_ref().expect("`configure` sets it");
        println!("Exported to {}.", export.dir.display());
        print!("{}", String::from_utf8_lossy(&files::read(&export::list_of_needs(export))?));
    }
    Ok(ExitCode::SUCCESS)
}

fn configure(Options { dir, single, plugin, features, target, .. }: &Options, config: &mut Config) -> Result<()> {
    let layout = [(single, "single"), (plugin, "plugin")].into_iter().find(|it| *it.0).map_or("libraries", |it| it.1);
    config.set("GGML_HIP_EXPORT_LAYOUT", layout).set("GGML_HIP_EXPORT", std::path::absolute(dir).doing("find", dir)?);
    target.iter().for_each(|target| _ = config.target(target));
    list_items(features).iter().for_each(|feature| _ = config.feature(feature));
    if let Some(Ok(terminal)) = std::io::stderr().is_terminal().then(|| File::options().write(true).open("/dev/stderr"))
    {
        config.progress(terminal);
    }
    Ok(())
}
