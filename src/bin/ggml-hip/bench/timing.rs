//! Times a product in the worker.

use super::products::Product;
use crate::ggml::backend::{Backend, Memory};
use crate::ggml::graph::{Graph, Role, Tensor, op};
use crate::ggml::types::{self, F32};
use crate::ggml::values;
use crate::tolerance;
use crate::worker::child::Requests;
use fastrand::Rng;
use serde_json::{Value, json};
use std::io;
use std::time::{Duration, Instant};

/// The request to time the prepared product once more.
pub const ROUND: &str = "round";

const WARM_UP: Duration = Duration::from_millis(100);
const ROUND_TIME: Duration = Duration::from_millis(15);

/// A model reads each weight once for a token. So a graph goes through copies that together outgrow any GPU's
/// cache, which also spreads the cost of its launch as a model does.
const WORKING_SET: usize = 384 << 20;
const MOST_COPIES: usize = 64;

pub fn preparation(product: Product, is_quick: bool) -> Value {
    let bytes = product.weight_bytes() + types::size_of(F32, (product.size[0] * product.size[1]) as usize);
    let copies = if is_quick { 1 } else { (WORKING_SET / bytes).clamp(1, MOST_COPIES) };
    json!({ "type": product.kind, "size": product.size, "copies": copies })
}

pub fn answer(gpu: &Backend, mut requests: Requests) -> io::Result<()> {
    while let Some(request) = requests.next() {
        let number = |value: &Value| value.as_i64().expect("the parent sends numbers");
        let [m, n, k] = [0, 1, 2].map(|index| number(&request["size"][index]));
        let graph = Graph::new(Role::Tested);
        let activations = graph.blank(F32, [k, n]);
        for _ in 0..number(&request["copies"]) {
            graph.output(op!(graph, ggml_mul_mat(graph.blank(number(&request["type"]) as _, [k, m]), activations)));
        }
        if gpu.unsupported(&graph).is_some() {
            requests.reply(json!({ "unsupported": true }))?;
            continue;
        }
        let prepared = gpu.allocate(&graph, 0).and_then(|memory| {
            fill_and_verify(&graph, &memory)?;
            Ok((warm_up(&memory)?, memory))
        });
        requests.reply(json!({ "error": prepared.as_ref().err() }))?;
        let Ok((repeats, memory)) = prepared else { continue };
        while requests.next_if(|request| request == ROUND).is_some() {
            // The first run takes the GPU over from the other side's process.
            requests.reply(match memory.compute(1).and_then(|()| time(&memory, repeats)) {
                Ok(time) => json!({ "seconds": time.as_secs_f64() / (repeats * graph.outputs().len()) as f64 }),
                Err(error) => json!({ "error": error }),
            })?;
        }
    }
    Ok(())
}

/// The speed of a wrong result is worth nothing, so some elements are worked out here too.
fn fill_and_verify(graph: &Graph, memory: &Memory) -> Result<(), String> {
    let results = graph.outputs();
    let mut random = Rng::with_seed(0);
    let operands = |result: Tensor| [0, 1].map(|index| graph.fields(result).src[index]);
    let [weights, activations] = operands(results[0]).map(|tensor| {
        let fields = graph.fields(tensor);
        (fields, values::uneven(fields.type_, (fields.ne[0] * fields.ne[1]) as usize, &mut random))
    });
    memory.write(memory.elements(operands(results[0])[1]).start, &activations.1);
    results.iter().for_each(|&result| memory.write(memory.elements(operands(result)[0]).start, &weights.1));
    memory.compute(1)?;

    let [m, n] = [weights.0.ne[1] as usize, activations.0.ne[1] as usize];
    let (mut found, mut expected) = (Vec::new(), Vec::new());
    for _ in 0..32 {
        let (row, column) = (random.usize(..m), random.usize(..n));
        let [left, right] = [(&weights, row), (&activations, column)].map(|((fields, bytes), index)| {
            types::decode(fields.type_, &bytes[index * fields.nb[1]..][..fields.nb[1]])
        });
        expected.push(left.iter().zip(right).map(|(&a, b)| f64::from(a) * f64::from(b)).sum::<f64>() as f32);
        let start = memory.elements(results[0]).start + (column * m + row) * size_of::<f32>();
        found.extend(types::decode(F32, &memory.read(start..start + size_of::<f32>())));
    }
    let allowed = tolerance::product(weights.0.type_, weights.0.ne[0]).max(tolerance::TF32);
    match tolerance::compare(&found, &expected, allowed) {
        worst if worst.wrong == 0 => Ok(()),
        worst => Err(format!(
            "the result is wrong: an element is {:?}, not {:?}. Run `ggml-hip selftest`",
            found[worst.index], expected[worst.index]
        )),
    }
}

/// Returns how many runs fill a round.
fn warm_up(memory: &Memory) -> Result<usize, String> {
    // ggml records the graph on its second run.
    memory.compute(1)?;
    let (start, mut runs) = (Instant::now(), 0);
    while start.elapsed() < WARM_UP {
        memory.compute(1)?;
        runs += 1;
    }
    Ok((f64::from(runs) * ROUND_TIME.div_duration_f64(start.elapsed())).ceil().max(1.0) as usize)
}

fn time(memory: &Memory, repeats: usize) -> Result<Duration, String> {
    let start = Instant::now();
    memory.compute(repeats).map(|()| start.elapsed())
}
