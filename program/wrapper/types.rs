//! ggml's element types, and their conversion from and to f32.

use crate::*;
use bytemuck::{cast_slice, pod_collect_to_vec};

pub const F32: ggml_type = GGML_TYPE_F32;
pub const F16: ggml_type = GGML_TYPE_F16;
pub const BF16: ggml_type = GGML_TYPE_BF16;
pub const I32: ggml_type = GGML_TYPE_I32;
pub const I64: ggml_type = GGML_TYPE_I64;

pub const FLOATS: [ggml_type; 3] = [F32, F16, BF16];

/// Those whose blocks hold indices into a grid of points.
pub const GRID_TYPES: [ggml_type; 7] = [
    GGML_TYPE_IQ1_S,
    GGML_TYPE_IQ1_M,
    GGML_TYPE_IQ2_XXS,
    GGML_TYPE_IQ2_XS,
    GGML_TYPE_IQ2_S,
    GGML_TYPE_IQ3_XXS,
    GGML_TYPE_IQ3_S,
];

/// Every type that the GPU backend takes for weights. They come from ggml's table, so that a new one is not missed.
pub fn weight_types() -> Vec<ggml_type> {
    let cpu_only = [GGML_TYPE_TQ1_0, GGML_TYPE_TQ2_0];
    let is_quantised = |&kind: &ggml_type| traits(kind).is_quantized && traits(kind).to_float.is_some();
    FLOATS
        .into_iter()
        .chain((0..GGML_TYPE_COUNT).filter(is_quantised))
        .filter(|kind| !cpu_only.contains(kind))
        .collect()
}

pub fn traits(kind: ggml_type) -> &'static ggml_type_traits {
    assert!((0..GGML_TYPE_COUNT).contains(&kind));
    // SAFETY: it points into a static table, which has this entry.
    unsafe { &*ggml_get_type_traits(kind) }
}

pub fn name(kind: ggml_type) -> String {
    // SAFETY: it is a static C string.
    unsafe { super::text(traits(kind).type_name) }
}

pub fn size_of(kind: ggml_type, elements: usize) -> usize {
    elements / traits(kind).blck_size as usize * traits(kind).type_size
}

pub fn encode(kind: ggml_type, values: &[f32]) -> Vec<u8> {
    match kind {
        F32 => cast_slice(values).to_vec(),
        I32 => values.iter().flat_map(|&value| (value as i32).to_ne_bytes()).collect(),
        I64 => values.iter().flat_map(|&value| (value as i64).to_ne_bytes()).collect(),
        _ => {
            assert!(values.len().is_multiple_of(traits(kind).blck_size as usize));
            let size = size_of(kind, values.len());
            let mut words = vec![0u64; size.div_ceil(8)];
            let from_float = traits(kind).from_float_ref.expect("ggml can convert to this type");
            // SAFETY: `values` is whole blocks, and `words` is aligned and large enough for them.
            unsafe { from_float(values.as_ptr(), words.as_mut_ptr().cast(), values.len() as i64) };
            cast_slice(&words)[..size].to_vec()
        }
    }
}

pub fn decode(kind: ggml_type, bytes: &[u8]) -> Vec<f32> {
    match kind {
        I32 => bytes.as_chunks().0.iter().map(|&bytes| i32::from_ne_bytes(bytes) as f32).collect(),
        I64 => bytes.as_chunks().0.iter().map(|&bytes| i64::from_ne_bytes(bytes) as f32).collect(),
        F32 => pod_collect_to_vec(bytes),
        _ => {
            let mut values = vec![0.0; bytes.len() / traits(kind).type_size * traits(kind).blck_size as usize];
            let words: Vec<u64> = pod_collect_to_vec(bytes);
            let to_float = traits(kind).to_float.expect("ggml can convert from this type");
            // SAFETY: `words` is an aligned copy of the blocks, and `values` has room for their elements.
            unsafe { to_float(words.as_ptr().cast(), values.as_mut_ptr(), values.len() as i64) };
            values
        }
    }
}
