//! `cargo xtask export`. It runs the engine itself, and so works where there is no Rust.

use crate::toolchain::Toolchain;
use clap::ArgMatches;
use std::fs::File;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;
use xtask::engine::chips::{CHIPS, Family};
use xtask::engine::env::Env;
use xtask::engine::error::{Error, IoContext, Result, Warnings};
use xtask::engine::files;
use xtask::engine::pipeline::{Build, Context};
use xtask::engine::runner::process;
use xtask::engine::settings::{Settings, list_items};
use xtask::engine::targets::list::Request;
use xtask::private_rocm::Needs;

/// Those that change the libraries, besides chips and families.
const FEATURES: &[&str] = &["runtime-loading", "rocblas", "fa-all-quants", "openmp", "rccl"];

pub fn run(arguments: &ArgMatches) -> Result<ExitCode> {
    let env = environment(arguments)?;
    let settings = Settings::read(&env, &Warnings::default())?;
    if !matches!(settings.targets.request, Some((_, Request::None))) {
        let toolchain = Toolchain::ensure(&env, Needs { rocblas: settings.rocblas, test_tools: false })?;
        if matches!(toolchain, Toolchain::Private(_)) {
            return toolchain.rerun_xtask();
        }
    }
    process::catch_signals();
    let scratch = tempfile::tempdir().doing("create a folder in", &std::env::temp_dir())?;
    let terminal = std::io::stderr().is_terminal().then(|| File::options().write(true).open("/dev/stderr").ok());
    let context = Context { terminal: terminal.flatten(), ..xtask::context(&env, scratch.path()) };
    let result = export(&env, &context);
    context.warnings.take().iter().for_each(|warning| eprintln!("warning: {warning}"));
    result.map(|()| ExitCode::SUCCESS)
}

fn environment(arguments: &ArgMatches) -> Result<Env> {
    let dir: &PathBuf = arguments.get_one("DIR").expect("clap requires it");
    let layout = ["single", "plugin"].into_iter().find(|flag| arguments.get_flag(flag)).unwrap_or("libraries");
    let mut env = xtask::build_env().with("GGML_HIP_EXPORT_LAYOUT", layout);
    env = env.with("GGML_HIP_EXPORT", std::path::absolute(dir).doing("find", dir)?);
    // The checkout's default would export a backend without devices.
    if env.text("GGML_HIP_ARCHS")? == Some("auto") {
        env = env.with("GGML_HIP_ARCHS", "");
    }
    if let Some(target) = arguments.get_one::<String>("target") {
        env = env.with("TARGET", target);
    }
    let families = Family::ALL.iter().map(|family| family.name());
    let known: Vec<&str> = FEATURES.iter().copied().chain(families).chain(CHIPS.iter().map(|chip| chip.name)).collect();
    for feature in list_items(arguments.get_one::<String>("features").map_or("", String::as_str)) {
        if !known.iter().any(|name| name.replace('.', "-") == feature.replace('.', "-")) {
            return Err(Error::unknown_value("--features", &feature, &known));
        }
        env = env.with(&Env::variable_of_feature(&feature), "1");
    }
    Ok(env)
}

fn export(env: &Env, context: &Context) -> Result<()> {
    let build = Build::prepare(env, context)?;
    build.summary().iter().for_each(|(name, value)| eprintln!("{name}: {value}"));
    if build.settings.dry_run {
        return Ok(());
    }
    build.compile()?;
    let export = build.settings.export.as_ref().expect("it is set above");
    println!("Exported to {}.", export.dir.display());
    print!("{}", String::from_utf8_lossy(&files::read(&export.list_of_needs())?));
    Ok(())
}
