//! Times a case in the worker.

use super::{Cell, NoTime, cases::Case, layers::Layer};
use crate::{tolerance, worker::registry::cpu_threads};
use fastrand::Rng;
use ggml_hip_sys::ggml_type;
use ggml_hip_sys::wrapper::backend::{Backend, Memory};
use ggml_hip_sys::wrapper::graph::{Graph, Role, Tensor, op};
use ggml_hip_sys::wrapper::{types, types::F32, values};
use serde::{Deserialize, Serialize};
use std::rc::Rc;
use std::time::{Duration, Instant};

const WARM_UP: Duration = Duration::from_millis(100);
const ROUND_TIME: Duration = Duration::from_millis(15);

/// A model reads each weight once for a token. So a graph goes through copies that together outgrow any GPU's
/// cache, which also spreads the cost of its launch as a model does.
const WORKING_SET: usize = 384 << 20;
const MOST_COPIES: usize = 64;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Sets up a product with so many copies of its weights, checks it, and warms it up.
    Prepare { kind: ggml_type, size: [i64; 3], batch: i64, copies: usize },
    /// The same for a layer.
    PrepareLayer(Layer),
    /// Times the prepared case once more.
    Round,
}

impl Request {
    pub fn prepare(case @ Case { kind, size, batch, layer, .. }: Case, has_one_copy: bool) -> Request {
        if let Some(layer) = layer {
            return Request::PrepareLayer(layer);
        }
        let bytes = case.weight_bytes() + types::size_of(F32, (size[0] * size[1] * batch) as usize);
        let copies = if has_one_copy { 1 } else { (WORKING_SET / bytes).clamp(1, MOST_COPIES) };
        Request::Prepare { kind, size, batch, copies }
    }
}

/// A case in memory.
pub struct Prepared {
    memory: Memory,
    /// How many products or layers the graph has.
    copies: usize,
    runs_in_round: usize,
    rounds: Vec<f64>,
}

pub fn answer(gpu: &Rc<Backend>, request: Request, prepared: &mut Option<Prepared>) -> Cell {
    // The GPU may have no room for two cases.
    prepared.take_if(|_| !matches!(request, Request::Round));
    let (memory, copies) = match request {
        Request::Prepare { kind, size, batch, copies } => (checked_product(gpu, kind, size, batch, copies)?, copies),
        Request::PrepareLayer(layer) => (checked_layer(gpu, layer)?, layer.depth()),
        Request::Round => {
            let Prepared { memory, copies, runs_in_round, rounds } =
                prepared.as_mut().expect("a case is prepared first");
            // The first run takes the GPU over from the other side's process.
            time(memory, 1)?;
            rounds.push(time(memory, *runs_in_round)?.as_secs_f64() / (*runs_in_round * *copies) as f64);
            return Ok(rounds.clone());
        }
    };
    *prepared = Some(Prepared { runs_in_round: warm_up(&memory)?, memory, copies, rounds: Vec::new() });
    Ok(Vec::new())
}

/// Every element of the result must agree with the CPU's.
fn checked_layer(gpu: &Rc<Backend>, layer: Layer) -> Result<Memory, NoTime> {
    if gpu.unsupported(&layer.graph()).is_some() {
        return Err(NoTime::Unsupported);
    }
    // On a busy machine, threads would spend a tiny layer waiting for each other.
    let cpu = Backend::cpu(cpu_threads().min((layer.work().0 / 1e8) as usize));
    // An integrated GPU shares the CPU's memory, so the CPU gives its own back first.
    let expected = layer.compute(&cpu).map_err(NoTime::Failed)?.1;
    let (memory, found) = layer.compute(gpu).map_err(NoTime::Failed)?;
    verify(&found, &expected, tolerance::LAYER * layer.depth() as f64).map(|()| memory)
}

fn checked_product(
    gpu: &Rc<Backend>,
    kind: ggml_type,
    [m, n, k]: [i64; 3],
    batch: i64,
    copies: usize,
) -> Result<Memory, NoTime> {
    let graph = Graph::new(Role::Tested);
    let activations = graph.blank(F32, [k, n, batch]);
    let weights: Vec<Tensor> = (0..copies).map(|_| graph.blank(kind, [k, m, batch])).collect();
    weights.iter().for_each(|&copy| graph.output(op!(&graph, ggml_mul_mat(copy, activations))));
    if gpu.unsupported(&graph).is_some() {
        return Err(NoTime::Unsupported);
    }
    let memory = gpu.allocate(graph, 0).map_err(NoTime::Failed)?;
    fill_and_verify(&memory, [&weights, &[activations]]).map(|()| memory)
}

/// The speed of a wrong result is worth nothing, so some elements are worked out here too.
fn fill_and_verify(memory: &Memory, copies_of_operands: [&[Tensor]; 2]) -> Result<(), NoTime> {
    let mut random = Rng::with_seed(0);
    let [weights, activations] = copies_of_operands.map(|copies| {
        let fields = memory.graph().fields(copies[0]);
        let bytes = values::uneven(fields.type_, fields.ne.iter().product::<i64>() as usize, &mut random);
        copies.iter().for_each(|&copy| memory.write(memory.elements(copy).start, &bytes));
        (fields, bytes)
    });
    time(memory, 1)?;

    let [m, n] = [weights.0.ne[1] as usize, activations.0.ne[1] as usize];
    let (mut found, mut expected) = (Vec::new(), Vec::new());
    for _ in 0..32 {
        let (row, column, entry) = (random.usize(..m), random.usize(..n), random.usize(..weights.0.ne[2] as usize));
        let [left, right] = [(&weights, row), (&activations, column)].map(|((fields, bytes), index)| {
            types::decode(fields.type_, &bytes[entry * fields.nb[2] + index * fields.nb[1]..][..fields.nb[1]])
        });
        expected.push(left.iter().zip(right).map(|(&a, b)| f64::from(a) * f64::from(b)).sum::<f64>() as f32);
        let element = (entry * n + column) * m + row;
        let start = memory.elements(memory.graph().outputs()[0]).start + element * size_of::<f32>();
        found.extend(types::decode(F32, &memory.read(start..start + size_of::<f32>())));
    }
    verify(&found, &expected, tolerance::product(weights.0.type_, weights.0.ne[0]).max(tolerance::TF32))
}

fn verify(found: &[f32], expected: &[f32], allowed: f64) -> Result<(), NoTime> {
    match tolerance::compare(found, expected, allowed) {
        worst if worst.wrong == 0 => Ok(()),
        worst => Err(NoTime::Failed(format!(
            "the result is wrong: an element is {:?}, not {:?}. Run the self-test",
            found[worst.index], expected[worst.index]
        ))),
    }
}

/// Returns how many runs fill a round.
fn warm_up(memory: &Memory) -> Result<usize, NoTime> {
    // ggml records the graph on its second run.
    time(memory, 1)?;
    let (start, mut runs) = (Instant::now(), 0);
    while start.elapsed() < WARM_UP {
        time(memory, 1)?;
        runs += 1;
    }
    Ok((f64::from(runs) * ROUND_TIME.div_duration_f64(start.elapsed())).ceil().max(1.0) as usize)
}

fn time(memory: &Memory, repeats: usize) -> Result<Duration, NoTime> {
    let start = Instant::now();
    // SAFETY: plain products have no views and no indices, and a layer's lie inside its tensors.
    unsafe { memory.compute(repeats) }.map(|()| start.elapsed()).map_err(NoTime::Failed)
}
