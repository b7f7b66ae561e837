//! Runs a case in the worker, on the GPU and on the CPU, and compares the results.

use super::cases::Case;
use super::guards;
use super::outcome::{Outcome, Status};
use crate::tolerance;
use ggml_hip_sys::wrapper::backend::{Backend, Memory};
use ggml_hip_sys::wrapper::graph::{Graph, Role, Shape};
use ggml_hip_sys::wrapper::types;
use std::rc::Rc;

struct Output {
    shape: Shape,
    values: Vec<f32>,
}

/// An `Err` is the outcome of a case that did not get as far as passing.
pub fn run(gpu: &Rc<Backend>, case: &Case, seed: u64) -> Result<Outcome, Outcome> {
    against_cpu(gpu, case, &|role| case.graph(role), seed)
}

/// Checks `describe`'s graph by the rules of `case`.
pub fn against_cpu(
    gpu: &Rc<Backend>,
    case: &Case,
    describe: &dyn Fn(Role) -> Graph,
    seed: u64,
) -> Result<Outcome, Outcome> {
    let graph = describe(Role::Tested);
    if let Some(operation) = gpu.unsupported(&graph) {
        return Err(Outcome::new(Status::Skipped, format!("the device does not support this {operation}")));
    }
    // The seed of a case comes from its name, so that a filter changes no inputs.
    let seed = case.name.bytes().fold(seed, |seed, byte| fastrand::Rng::with_seed(seed ^ u64::from(byte)).u64(..));
    let cpu = Backend::reference(threads(&graph));
    let found = outputs(compute(gpu, graph, case.runs, seed)?, case);
    if found.iter().flat_map(|output| &output.values).all(|value| value.is_nan()) {
        return Err(Outcome::new(Status::NotFinite, "every element is NaN, as it was before the graph ran"));
    }
    let expected = compute(&cpu, describe(Role::Reference), 1, seed)
        .map_err(|outcome| Outcome::new(Status::Error, format!("on the CPU, {}", outcome.detail)))?;
    let expected = outputs(expected, case);
    let mut error = 0f64;
    for (found, expected) in found.iter().zip(&expected) {
        error = error.max(compare(found, expected, case.tolerance)?);
    }
    Ok(Outcome { error: Some(error), ..Outcome::new(Status::Passed, "") })
}

/// Starting threads takes longer than a small case.
fn threads(graph: &Graph) -> usize {
    let megabytes = graph.tensors().into_iter().map(|tensor| graph.size(tensor)).sum::<usize>() >> 20;
    megabytes.min(std::thread::available_parallelism().map_or(1, usize::from) / 2)
}

/// Returns the memory with what it holds at the end.
pub fn compute(backend: &Rc<Backend>, graph: Graph, runs: u64, seed: u64) -> Result<(Memory, Vec<u8>), Outcome> {
    let failed = |message| Outcome::new(Status::Error, message);
    let memory = backend.allocate(graph, guards::GAP).map_err(failed)?;
    let mut after = Vec::new();
    // Earlier runs have other inputs, so that a result left over from one is wrong.
    for runs_left in (0..runs).rev() {
        let before = guards::image(&memory, seed.wrapping_add(runs_left));
        memory.write(0, &before);
        // SAFETY: each case takes its views and draws its indices within the tensors that they refer to.
        unsafe { memory.compute(1) }.map_err(failed)?;
        after = memory.read(0..memory.size());
        if let Some(account) = guards::stray_write(&memory, &before, &after) {
            return Err(Outcome::new(Status::StrayWrite, account));
        }
    }
    Ok((memory, after))
}

fn outputs((memory, after): (Memory, Vec<u8>), case: &Case) -> Vec<Output> {
    let graph = memory.graph();
    let output = |tensor| {
        let fields = graph.fields(tensor);
        let mut values = types::decode(fields.type_, &after[memory.elements(tensor)]);
        if case.is_unordered {
            values.chunks_mut(fields.ne[0] as usize).for_each(|row| row.sort_by(f32::total_cmp));
        }
        Output { shape: fields.ne, values }
    };
    graph.outputs().into_iter().map(output).collect()
}

/// Returns the error of the worst element, if all are within the tolerance.
fn compare(found: &Output, expected: &Output, tolerance: f64) -> Result<f64, Outcome> {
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
