//! The device code that a plan makes, and that a linked file must therefore hold.

use std::path::Path;
use xtask::code_objects::{self, CodeObject};
use xtask::engine::data::Kind;
use xtask::engine::job::Graph;
use xtask::engine::pipeline::Pipeline;

/// What the runtime would find, however the plan packs it. The plan must have run.
pub fn code_objects_of(build: &Pipeline, plan: &Graph<Kind>) -> Vec<CodeObject> {
    let mut found = Vec::new();
    for job in &plan.jobs {
        let path = build.workspace.dir.join(&job.output);
        match job.kind {
            Kind::Bundle => drop(code_objects::read_bundle(&std::fs::read(path).unwrap(), &mut found).unwrap()),
            Kind::HipWhole => found.extend(code_objects::in_file(&path).unwrap()),
            _ => {}
        }
    }
    found
}

/// The cache has the plan's code objects from the build that made `file`, so this compiles nothing.
#[track_caller]
pub fn assert_holds_planned_code(file: &Path, build: &Pipeline) {
    let is_for_gpu = |kind: &Kind| !matches!(kind, Kind::Cpu | Kind::HipCpuSide);
    let plan = build.patched_graph().only(|job| is_for_gpu(&job.kind));
    build.runner().run(&plan).unwrap_or_else(|error| panic!("{error}"));
    // A source without kernels leaves nothing in a program.
    let [held, planned] = [code_objects::in_file(file).unwrap(), code_objects_of(build, &plan)].map(|mut objects| {
        objects.retain(|object| !object.kernels().is_empty());
        objects.sort();
        objects
    });
    assert!(!held.is_empty() && held == planned, "{} code objects, and {} planned", held.len(), planned.len());
}
