//! Builds ggml for the chosen chips. The engine is in `build/`; `docs/architecture.md` describes it.

#[path = "build/cargo/mod.rs"]
mod cargo;
#[path = "build/mod.rs"]
pub mod engine;

use engine::env::Env;
use engine::error::{Error, Result};
use engine::pipeline::{Build, Context};
use std::process::ExitCode;

fn main() -> ExitCode {
    let env = Env::of_process();
    let context = cargo::context(&env);
    let result = run(&env, &context);
    context.warnings.take().iter().for_each(|warning| cargo::lines::warn(warning));
    match result {
        Ok(()) => {
            // Cargo shows a failed script's output, and these would bury the error.
            cargo::lines::declare(&env);
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("ggml-hip-sys: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(env: &Env, context: &Context) -> Result<()> {
    if env.text("DOCS_RS")?.is_some() {
        return cargo::write_for_documentation(env, context);
    }
    let build = Build::prepare(env, context)?;
    // Before the long part, so that a missing libclang is found at once.
    cargo::write_rust_sources(env, &build)?;
    if build.settings.dry_run {
        build.summary().iter().for_each(|(name, value)| eprintln!("{name}: {value}"));
        return Err(Error::new("stopped before compiling ggml, as GGML_HIP_DRY_RUN asks; everything checked out"));
    }
    let report = build.compile()?;
    cargo::lines::describe(&build, &report)
}
