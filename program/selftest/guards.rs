//! Surrounds a graph's tensors with NaN, so that a stray read spoils the result and a stray write shows.

use fastrand::Rng;
use ggml_hip_sys::wrapper::backend::Memory;
use ggml_hip_sys::wrapper::graph::Tensor;
use ggml_hip_sys::wrapper::types;

/// Bytes between tensors.
pub const GAP: usize = 4096;

/// What the buffer holds before the graph runs: the inputs, and NaN everywhere else.
pub fn image(memory: &Memory, seed: u64) -> Vec<u8> {
    // Each pair of bytes is NaN as f16, as bf16 and as the top of an f32. The other bits vary, or a kernel that ran
    // past the ends of both its input and its output would write just what was there.
    let mut random = Rng::with_seed(seed);
    let pattern: Vec<u8> = (0..1021).flat_map(|_| (random.u16(..) | 0x7fc0).to_ne_bytes()).collect();
    let mut image = pattern.repeat(memory.size().div_ceil(pattern.len()));
    image.truncate(memory.size());
    for (tensor, contents) in memory.graph().inputs().iter() {
        image[memory.elements(*tensor)].copy_from_slice(&contents(&mut random.fork()));
    }
    // Kernels read the padding of quantised rows, and count on zeros.
    for (tensor, place) in &memory.places {
        if types::traits(memory.graph().fields(*tensor).type_).is_quantized {
            image[memory.elements(*tensor).end..place.end].fill(0);
        }
    }
    image
}

/// Describes the first change to a gap, or to a tensor that no operation writes.
pub fn stray_write(memory: &Memory, before: &[u8], after: &[u8]) -> Option<String> {
    let graph = memory.graph();
    let writers = graph.nodes().into_iter().filter(|&node| graph.computes(node));
    let written: Vec<Tensor> = writers.map(|node| graph.owner(node)).chain(graph.outputs()).collect();
    let mut allowed = before.to_vec();
    for (_, place) in memory.places.iter().filter(|(tensor, _)| written.contains(tensor)) {
        allowed[place.clone()].copy_from_slice(&after[place.clone()]);
    }
    if allowed == after {
        return None;
    }
    let changed: Vec<usize> = (0..after.len()).filter(|&index| allowed[index] != after[index]).collect();
    let first = changed[0];
    let distance = |tensor: Tensor| {
        let elements = memory.elements(tensor);
        elements.start.saturating_sub(first).max(first.saturating_sub(elements.end - 1))
    };
    let nearest = memory.places.iter().map(|(tensor, _)| *tensor).min_by_key(|&tensor| distance(tensor))?;
    let position = match distance(nearest) {
        0 => "inside".into(),
        bytes if first < memory.elements(nearest).start => format!("at byte {bytes} before"),
        bytes => format!("at byte {bytes} after"),
    };
    let tensor = match graph.inputs().iter().position(|(input, _)| *input == nearest) {
        Some(index) => format!("input {index}"),
        None => format!("the result of {}", graph.operation(nearest)),
    };
    Some(format!("{} bytes changed that must not, the first {position} {tensor}", changed.len()))
}
