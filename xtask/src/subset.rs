//! Part of a plan, for samples and tests.

use crate::engine::plan::{Job, Kind, Plan};
use std::collections::BTreeMap;

/// The file that a job compiles, or whose code it bundles.
pub fn source_of<'a>(plan: &'a Plan, job: &'a Job) -> &'a str {
    job.after.first().map_or(&job.inputs[0], |earlier| source_of(plan, &plan.jobs[*earlier]))
}

/// The jobs of the wanted sources. The result makes no libraries.
pub fn of_sources(plan: &Plan, is_wanted: impl Fn(&str) -> bool) -> Plan {
    of_jobs(plan, |job| is_wanted(source_of(plan, job)))
}

/// The wanted jobs, which must include those that they follow.
pub fn of_jobs(plan: &Plan, is_wanted: impl Fn(&Job) -> bool) -> Plan {
    let is_kept = |job: &Job| job.kind == Kind::Precompile || is_wanted(job);
    let kept = plan.jobs.iter().enumerate().filter(|(_, job)| is_kept(job));
    let new_index: BTreeMap<usize, usize> = kept.clone().map(|(old, _)| old).zip(0..).collect();
    let jobs = kept.map(|(_, job)| Job {
        after: job.after.iter().map(|old| new_index[old]).collect(),
        precompiled: job.precompiled.map(|old| new_index[&old]),
        ..job.clone()
    });
    Plan { jobs: jobs.collect(), archives: Vec::new(), ..plan.clone() }
}
