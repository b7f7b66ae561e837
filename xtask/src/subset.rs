//! Part of a plan, for samples and tests.

use crate::engine::plan::{Job, Plan};

/// The file that a job compiles, or whose code it bundles. The second half of a file counts as that file.
pub fn source_of<'a>(plan: &'a Plan, job: &'a Job) -> &'a str {
    let source = job.inputs.iter().find(|input| input.starts_with("ggml/")).unwrap_or(&job.inputs[0]);
    job.after.first().map_or(source, |earlier| source_of(plan, &plan.jobs[*earlier]))
}

/// The jobs of the wanted sources. The result makes no libraries.
pub fn of_sources(plan: &Plan, is_wanted: impl Fn(&str) -> bool) -> Plan {
    plan.only(|job| is_wanted(source_of(plan, job)))
}
