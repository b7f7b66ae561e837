//! Draws the contents of tensors from a seeded generator, so that a run can be repeated.

use super::types::{self, GRID_TYPES};
use crate::ggml_type;
use fastrand::Rng;
use std::ops::Range;

/// A larger tensor is made of runs from this many elements, since quantising is slower than the work under test.
const POOL: usize = 1 << 16;

pub fn uniform(kind: ggml_type, count: usize, range: &Range<f32>, random: &mut Rng) -> Vec<u8> {
    let values: Vec<f32> =
        (0..count.min(POOL)).map(|_| range.start + random.f32() * (range.end - range.start)).collect();
    extend(kind, types::encode(kind, &values), count, random)
}

/// Within about -1 to 1, in runs of different sizes, so that taking a neighbouring block's scale shows.
pub fn uneven(kind: ggml_type, count: usize, random: &mut Rng) -> Vec<u8> {
    let pooled = count.min(POOL);
    if GRID_TYPES.contains(&kind) {
        let blocks = pooled / types::traits(kind).blck_size as usize;
        let pool = (0..blocks).flat_map(|_| grid_block(kind, random)).collect();
        return extend(kind, pool, count, random);
    }
    let mut values = vec![0.0; pooled];
    for run in values.chunks_mut(32) {
        let size = 0.25 + 0.75 * random.f32();
        run.fill_with(|| size * (2.0 * random.f32() - 1.0));
    }
    extend(kind, types::encode(kind, &values), count, random)
}

/// The quantisers of these types need many seconds to start. Any bits are a valid block, so this draws bits until
/// the scale among them is a usual one.
fn grid_block(kind: ggml_type, random: &mut Rng) -> Vec<u8> {
    let mut block = vec![0; types::traits(kind).type_size];
    loop {
        random.fill(&mut block);
        let values = types::decode(kind, &block);
        if values.iter().all(|value| value.abs() < 2.0) && values.iter().any(|value| value.abs() > 0.5) {
            return block;
        }
    }
}

/// Fills `count` elements by appending runs of the blocks that `bytes` already holds.
fn extend(kind: ggml_type, mut bytes: Vec<u8>, count: usize, random: &mut Rng) -> Vec<u8> {
    let (size, block_size) = (types::size_of(kind, count), types::traits(kind).type_size);
    let blocks = bytes.len() / block_size;
    bytes.reserve(size - bytes.len());
    while bytes.len() < size {
        let start = random.usize(..blocks / 2) * block_size;
        let length = (random.usize(1..blocks / 2) * block_size).min(size - bytes.len());
        bytes.extend_from_within(start..start + length);
    }
    bytes
}
