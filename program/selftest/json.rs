//! The self-test's findings for programs. Keys are only ever added.

use super::cases::{Case, Tier};
use super::outcome::Tally;
use super::{Checked, Run};
use ggml_hip_sys::wrapper::graph::Role;
use serde_json::{Value, json};
use std::collections::BTreeSet;

pub fn list(cases: &[Case]) -> Value {
    let describe = |case: &Case| {
        let graph = case.graph(Role::Tested);
        let operations: BTreeSet<String> = graph.nodes().into_iter().map(|node| graph.operation(node)).collect();
        json!({ "name": case.name, "tolerance": case.tolerance, "quick": case.tier == Tier::Quick, "ops": operations })
    };
    cases.iter().filter(|case| case.fits_ggml).map(describe).collect()
}

pub fn report(runs: &[Run], problems: &[String], seed: u64, passed: bool) -> Value {
    json!({ "passed": passed, "seed": seed, "problems": problems, "devices": runs.iter().map(device).collect::<Value>() })
}

fn device(run: &Run) -> Value {
    let mut device = json!(run.gpu);
    device["module"] = json!(run.module.as_ref().map(|module| module.to_string_lossy()));
    device["counts"] = json!(Tally::of(&run.results));
    device["cases"] = run.results.iter().map(case).collect();
    device
}

fn case(checked: &Checked) -> Value {
    let mut case = json!(checked.outcome);
    case["name"] = json!(checked.case.name);
    case["tolerance"] = json!(checked.case.tolerance);
    case["seconds"] = json!(checked.time.as_secs_f64());
    case
}
