//! `doctor --toolchain`: finds the toolchain and tries it, without building ggml.

use super::project::{self, Project};
use crate::engine::error::Result;
use crate::engine::pipeline::Pipeline;
use crate::engine::settings::{GpuSettings, Settings};
use crate::engine::system::System;
use crate::engine::{collect_warnings, machine};
use crate::toolchain::Toolchain;
use ggml_hip_build::{Config, Tree};
use serde_json::{Map, Value, json};
use std::path::PathBuf;
use std::process::ExitCode;

/// Tried where nothing names a chip: the Radeon 780M's.
const SAMPLE_CHIP: &str = "gfx1103";

/// Check the toolchain, without building ggml
#[derive(clap::Parser)]
pub struct Options {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Another ggml than the project's, or the pinned one
    #[arg(long, value_name = "SOURCES")]
    pub ggml: Option<PathBuf>,
}

pub fn run(options: &Options, project: Option<&Project>) -> Result<ExitCode> {
    let env = project::variables()?;
    let private = Toolchain::existing_private(&env).filter(|_| env.unwatched(super::INSIDE).is_none());
    if let (Err(reason), Some(private)) = (Toolchain::of_plain_cargo(&env), private) {
        eprintln!("A plain `cargo build` has no ROCm here: {reason}\nChecking the private ROCm.\n");
        return super::run_again_in(&private);
    }

    let scratch = super::scratch()?;
    let mut config = project::config(project, scratch.path())?;
    let warnings = collect_warnings(&mut config);
    let gpus = Vec::from_iter(machine::gpus(&System::real(&env)));
    let mut facts = vec![("gpus", if gpus.is_empty() { "none".into() } else { gpus.join(" ") })];
    let tree = options.ggml.as_ref().map_or_else(|| project::tree(project, &config, scratch.path()), Tree::open);
    let found = tree.and_then(|tree| examine(&mut config, &tree, !gpus.is_empty()));
    let problem = found.map(|found| facts.extend(found)).err();
    let warnings = warnings.take();
    if options.json {
        let facts: Map<String, Value> = facts.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        let problem = problem.as_ref().map(ToString::to_string);
        println!("{:#}", json!({ "ok": problem.is_none(), "build": facts, "warnings": warnings, "problem": problem }));
    } else {
        facts.iter().for_each(|(name, value)| println!("{name}: {value}"));
        warnings.iter().for_each(|warning| println!("warning: {warning}"));
        match &problem {
            Some(problem) => println!("problem: {problem}"),
            None => println!("The trial compiles succeeded."),
        }
    }
    Ok(if problem.is_some() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn examine(config: &mut Config, tree: &Tree, has_gpu: bool) -> Result<Vec<(&'static str, String)>> {
    let is_unnamed = matches!(Settings::read(config)?.gpu, GpuSettings::Amd { chips, .. } if chips.request.is_none());
    let uses_sample = is_unnamed && !has_gpu;
    if uses_sample {
        config.chips(SAMPLE_CHIP);
    }
    let mut build = Pipeline::prepare(config, tree)?;
    if uses_sample {
        build.toolchain.origin = "the doctor, as nothing names a chip".into();
    }
    let mut facts = build.summary();
    if let Some(compiler) = build.toolchain.gpu.rocm().map(|rocm| &rocm.compiler) {
        let libclang = project::variables()?.path("LIBCLANG_PATH")?.or(compiler.libclang_dir());
        facts.push((
            "libclang",
            libclang.map_or("none beside the compiler; bindgen will search".into(), |dir| dir.display().to_string()),
        ));
        facts.push(("supported", Vec::from_iter(compiler.chips.iter().map(String::as_str)).join(" ")));
    }
    Ok(facts)
}
