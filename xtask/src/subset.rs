//! Part of a plan, for samples and tests.

use crate::engine::data::Kind;
use crate::engine::job::{Graph, Job};

/// The file that a job compiles, or whose code it bundles. Both units of a split file count as that file.
pub fn source_of<'a>(graph: &'a Graph<Kind>, job: &'a Job<Kind>) -> &'a str {
    let source = job.inputs.iter().find(|input| input.starts_with("ggml/")).unwrap_or(&job.inputs[0]);
    job.after.first().map_or(source, |earlier| source_of(graph, &graph.jobs[*earlier]))
}

/// The jobs of the wanted sources.
pub fn of_sources(graph: &Graph<Kind>, is_wanted: impl Fn(&str) -> bool) -> Graph<Kind> {
    graph.only(|job| is_wanted(source_of(graph, job)))
}
