//! Runs a case in the worker, on the GPU and on the CPU, and judges the result.

use super::cases::{self, Case};
use super::guards;
use super::outcome::{Outcome, Status};
use crate::ggml::backend::Backend;
use crate::ggml::graph::{Graph, Role, Shape};
use crate::ggml::types;
use crate::tolerance;
use crate::worker::child::Requests;
use std::io;

pub fn answer(gpu: &Backend, mut requests: Requests) -> io::Result<()> {
    let cases = cases::all();
    while let Some(request) = requests.next() {
        let case = cases.iter().find(|case| request["case"] == case.name).expect("the parent has the same cases");
        let seed = request["seed"].as_u64().expect("the parent sends a seed");
        requests.reply(check(gpu, case, seed).unwrap_or_else(|early| early).to_json())?;
    }
    Ok(())
}

struct Output {
    shape: Shape,
    values: Vec<f32>,
}

fn check(gpu: &Backend, case: &Case, seed: u64) -> Result<Outcome, Outcome> {
    let graph = case.graph(Role::Tested);
    if let Some(operation) = gpu.unsupported(&graph) {
        return Err(Outcome::new(Status::Skipped, format!("the device does not support this {operation}")));
    }
    // From the name, so that a filter changes no inputs.
    let seed = case.name.bytes().fold(seed, |seed, byte| fastrand::Rng::with_seed(seed ^ u64::from(byte)).u64(..));
    let found = compute(gpu, &graph, case, case.runs, seed)?;
    let expected = compute(&Backend::reference(threads(&graph)), &case.graph(Role::Reference), case, 1, seed)
        .map_err(|outcome| Outcome::new(Status::Error, format!("on the CPU, {}", outcome.detail)))?;
    let mut error = 0f64;
    for (found, expected) in found.iter().zip(&expected) {
        error = error.max(judge(found, expected, case.tolerance)?);
    }
    Ok(Outcome { error: Some(error), ..Outcome::new(Status::Passed, "") })
}

/// Starting threads takes longer than a small case.
fn threads(graph: &Graph) -> usize {
    let megabytes = graph.tensors().into_iter().map(|tensor| graph.size(tensor)).sum::<usize>() >> 20;
    megabytes.min(std::thread::available_parallelism().map_or(1, usize::from) / 2).max(1)
}

fn compute(backend: &Backend, graph: &Graph, case: &Case, runs: u64, seed: u64) -> Result<Vec<Output>, Outcome> {
    let failed = |message| Outcome::new(Status::Error, message);
    let memory = backend.allocate(graph, guards::GAP).map_err(failed)?;
    let mut after = Vec::new();
    // Earlier runs have other inputs, so that a result left over from one is wrong.
    for runs_left in (0..runs).rev() {
        let before = guards::image(graph, &memory, seed.wrapping_add(runs_left));
        memory.write(0, &before);
        memory.compute(1).map_err(failed)?;
        after = memory.read(0..memory.size());
        if let Some(account) = guards::stray_write(graph, &memory, &before, &after) {
            return Err(Outcome::new(Status::StrayWrite, account));
        }
    }
    let output = |tensor| {
        let fields = graph.fields(tensor);
        let mut values = types::decode(fields.type_, &after[memory.elements(tensor)]);
        if case.is_unordered {
            values.chunks_mut(fields.ne[0] as usize).for_each(|row| row.sort_by(f32::total_cmp));
        }
        Output { shape: fields.ne, values }
    };
    Ok(graph.outputs().into_iter().map(output).collect())
}

fn judge(found: &Output, expected: &Output, tolerance: f64) -> Result<f64, Outcome> {
    let worst = tolerance::compare(&found.values, &expected.values, tolerance);
    if worst.wrong == 0 {
        return Ok(worst.error);
    }
    let mut rest = worst.index as i64;
    let position = found.shape.map(|size| {
        let coordinate = rest % size;
        rest /= size;
        coordinate
    });
    let (value, wanted) = (found.values[worst.index], expected.values[worst.index]);
    Err(Outcome {
        status: if value.is_finite() { Status::Wrong } else { Status::NotFinite },
        error: Some(worst.error).filter(|error| error.is_finite()),
        detail: format!(
            "{} of {} elements are wrong; the one at {position:?} is {value:?}, and {wanted:?} on the CPU",
            worst.wrong,
            found.values.len()
        ),
    })
}
