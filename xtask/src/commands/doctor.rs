//! `cargo xtask doctor`: the build's side of `ggml-hip doctor`.

use crate::toolchain::{self, SAMPLE_CHIP, Toolchain};
use cargo_ggml_hip::toolchain::Toolchain as Rocm;
use ggml_hip_build::{Config, Tree};
use serde_json::{Map, Value, json};
use std::process::ExitCode;
use xtask::engine::env::Env;
use xtask::engine::error::{IoContext, Result};
use xtask::engine::pipeline::Pipeline;
use xtask::engine::system::System;
use xtask::engine::{collect_warnings, machine};

pub fn run(as_json: bool, tree: impl Fn() -> Result<Tree>) -> Result<ExitCode> {
    let env = Env::of_process();
    let is_inside = env.unwatched("GGML_HIP_PRIVATE_ROCM").is_some();
    let private = Rocm::existing_private(&env).map(Toolchain).filter(|_| !is_inside);
    if let (Err(reason), Some(private)) = (Rocm::of_plain_cargo(&env), private) {
        eprintln!(
            "A plain `cargo build` has no ROCm here: {reason}\nChecking the private ROCm of `cargo xtask exec`.\n"
        );
        return private.rerun_xtask();
    }

    let scratch = tempfile::tempdir().doing("create a folder in", &std::env::temp_dir())?;
    let mut config = xtask::config(scratch.path());
    let warnings = collect_warnings(&mut config);
    let gpus = Vec::from_iter(machine::gpus(&System::real(&env)));
    let mut facts = vec![("gpus", if gpus.is_empty() { "none".into() } else { gpus.join(" ") })];
    let problem = tree().and_then(|tree| examine(&env, &mut config, &tree)).map(|found| facts.extend(found)).err();
    let warnings = warnings.take();
    if as_json {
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

fn examine(env: &Env, config: &mut Config, tree: &Tree) -> Result<Vec<(&'static str, String)>> {
    let uses_sample = toolchain::needs_sample_chip(env)?;
    if uses_sample {
        config.chips(SAMPLE_CHIP);
    } else if env.text("GGML_HIP_ARCHS")? == Some("auto") {
        // `auto` would pass over a missing ROCm.
        config.chips("");
    }
    let mut build = Pipeline::prepare(config, tree)?;
    if uses_sample {
        build.toolchain.origin = "the doctor, as nothing names a chip".into();
    }
    let mut facts = build.summary();
    if let Some(compiler) = build.toolchain.gpu.rocm().map(|rocm| &rocm.compiler) {
        let libclang = env.path("LIBCLANG_PATH")?.or(compiler.libclang_dir());
        facts.push((
            "libclang",
            libclang.map_or("none beside the compiler; bindgen will search".into(), |dir| dir.display().to_string()),
        ));
        facts.push(("supported", Vec::from_iter(compiler.chips.iter().map(String::as_str)).join(" ")));
    }
    Ok(facts)
}
