//! `cargo xtask export`. It runs the engine itself, and so works where there is no Rust.

use crate::toolchain::Toolchain;
use cargo_ggml_hip::private_rocm::Needs;
use cargo_ggml_hip::toolchain::is_rocblas_set_and_there;
use clap::ArgMatches;
use ggml_hip_build::{Config, Tree};
use std::fs::File;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use xtask::engine::chip_list::Request;
use xtask::engine::env::{Env, list_items};
use xtask::engine::error::{IoContext, Result};
use xtask::engine::pipeline::Pipeline;
use xtask::engine::settings::{GpuSettings, Settings};
use xtask::engine::{export, files, process};

pub fn run(arguments: &ArgMatches, tree: &Tree) -> Result<ExitCode> {
    let scratch = tempfile::tempdir().doing("create a folder in", &std::env::temp_dir())?;
    let env = Env::of_process();
    let config = configure(arguments, &env, scratch.path())?;
    let settings = Settings::read(&config)?;
    if matches!(&settings.gpu, GpuSettings::Amd { chips, .. } if !matches!(chips.request, Some((_, Request::None)))) {
        let toolchain =
            Toolchain::ensure(&env, Needs { rocblas: is_rocblas_set_and_there(&env)?, ..Needs::default() })?;
        if toolchain.is_private() {
            // This process becomes the other, and would never remove the folder.
            drop(scratch);
            return toolchain.rerun_xtask();
        }
    }
    process::catch_signals();
    let build = Pipeline::prepare(&config, tree)?;
    build.summary().iter().for_each(|(name, value)| eprintln!("{name}: {value}"));
    if !settings.dry_run {
        build.compile()?;
        let export = settings.export.as_ref().expect("`configure` sets it");
        println!("Exported to {}.", export.dir.display());
        print!("{}", String::from_utf8_lossy(&files::read(&export::list_of_needs(export))?));
    }
    Ok(ExitCode::SUCCESS)
}

fn configure(arguments: &ArgMatches, env: &Env, scratch: &Path) -> Result<Config> {
    let dir: &PathBuf = arguments.get_one("DIR").expect("clap requires it");
    let layout = ["single", "plugin"].into_iter().find(|flag| arguments.get_flag(flag)).unwrap_or("libraries");
    let mut config = xtask::config(scratch);
    config.set("GGML_HIP_EXPORT_LAYOUT", layout).set("GGML_HIP_EXPORT", std::path::absolute(dir).doing("find", dir)?);
    // The checkout's default would export a backend without devices.
    if env.text("GGML_HIP_ARCHS")? == Some("auto") {
        config.chips("");
    }
    if let Some(target) = arguments.get_one::<String>("target") {
        config.target(target);
    }
    for feature in list_items(arguments.get_one::<String>("features").map_or("", String::as_str)) {
        config.feature(&feature);
    }
    if let Some(Ok(terminal)) = std::io::stderr().is_terminal().then(|| File::options().write(true).open("/dev/stderr"))
    {
        config.progress(terminal);
    }
    Ok(config)
}
