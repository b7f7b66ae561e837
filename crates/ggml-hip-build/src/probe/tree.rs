//! Finds which parts of our guard and stand-ins fit a tree that is not listed, by compiling them with it.

use crate::exec::job::Job;
use crate::exec::runner::Runner;
use crate::ggml::capabilities::{Capabilities, Part};
use crate::ggml::faults;
use crate::plan::data::Kind;
use crate::plan::planner::Planner;
use crate::toolchain::gpu::Gpu;
use crate::util::error::Result;
use std::collections::BTreeMap;

/// What does not fit goes into the build's warnings, and into the program's report.
pub fn run(planner: &Planner, runner: &Runner) -> Result<Capabilities> {
    let Planner { tree, toolchain, .. } = *planner;
    // `cargo xtask teach` has tried a listed tree.
    if tree.listed.is_some() || matches!(toolchain.gpu, Gpu::None) {
        return Ok(Capabilities::default());
    }
    let misfits = find_misfits(planner, runner)?;
    let declined = faults::ops_without_sizes(tree).into_iter();
    let declined = declined.map(|op| format!("we cannot read which sizes have a kernel, so the CPU takes {op}"));
    for consequence in misfits.iter().map(|part| part.consequence()).chain(declined) {
        runner.warnings.add_to_report(format!("{}: {consequence}", tree.title()));
    }
    Ok(Capabilities { misfits })
}

fn find_misfits(planner: &Planner, runner: &Runner) -> Result<Vec<Part>> {
    let needed = Part::needed(planner.tree, &planner.settings.kernels);
    let all_but = |parts: &[Part]| Vec::from_iter(needed.iter().copied().filter(|part| !parts.contains(part)));
    let compiles_with = |parts: &[Part]| compiles(planner, runner, Capabilities { misfits: all_but(parts) });
    let hopeful = Vec::from_iter(needed.iter().copied().filter(|part| part.may_fit(planner.tree)));
    if compiles_with(&hopeful)? {
        return Ok(all_but(&hopeful));
    }
    if !compiles_with(&[])? {
        return Ok(vec![Part::Guard]);
    }
    let mut fitting = Vec::new();
    for part in hopeful {
        fitting.push(part);
        if !compiles_with(&fitting)? {
            fitting.pop();
        }
    }
    Ok(all_but(&fitting))
}

/// Runs the build's own jobs that read our code, with one instance of each kind. The cache keeps them for the build.
fn compiles(planner: &Planner, runner: &Runner, capabilities: Capabilities) -> Result<bool> {
    let graph = Planner { capabilities: &capabilities, ..*planner }.build()?.graph;
    let reads_ours = |job: &&Job<Kind>| {
        matches!(job.kind, Kind::HipCpuSide | Kind::HipWhole | Kind::Cuda)
            && job.args.iter().any(|word| word.contains("native/guard/") || word.contains("native/sets/"))
    };
    let kind_of = |job: &Job<Kind>| job.name.split("-instance-").next().map(String::from);
    let samples = BTreeMap::from_iter(graph.jobs.iter().filter(reads_ours).map(|job| (kind_of(job), &job.output)));
    match runner.run(&graph.only(|job| samples.values().any(|output| **output == job.output))) {
        Err(error) if error.is_accident => Err(error),
        outcome => Ok(outcome.is_ok()),
    }
}
