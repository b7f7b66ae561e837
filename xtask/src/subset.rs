//! Part of a plan, for samples and tests.

use crate::engine::data::Kind;
use crate::engine::job::{Graph, Job};

/// The files that a job compiles, or whose code it bundles. A generated unit counts as the files of ggml that it holds.
pub fn sources_of<'a>(graph: &'a Graph<Kind>, job: &'a Job<Kind>) -> Vec<&'a str> {
    if let Some(earlier) = job.after.first() {
        return sources_of(graph, &graph.jobs[*earlier]);
    }
    let inputs = &job.inputs;
    let of_ggml = Vec::from_iter(inputs.iter().map(String::as_str).filter(|input| input.starts_with("ggml/")));
    if of_ggml.is_empty() { vec![&inputs[0]] } else { of_ggml }
}

/// The first of them, which stands for the job.
pub fn source_of<'a>(graph: &'a Graph<Kind>, job: &'a Job<Kind>) -> &'a str {
    sources_of(graph, job)[0]
}

/// The jobs of the wanted sources.
pub fn of_sources(graph: &Graph<Kind>, is_wanted: impl Fn(&str) -> bool) -> Graph<Kind> {
    graph.only(|job| sources_of(graph, job).into_iter().any(&is_wanted))
}
