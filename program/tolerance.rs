//! How far an element may be from the reference. Each bound follows from the arithmetic that ggml allows a kernel.

use ggml_hip_sys::*;

/// Moving, choosing and counting.
pub const EXACT: f64 = 0.0;
/// A few operations in f32.
pub const ARITHMETIC: f64 = 1e-5;
/// Long sums in any order, and the hardware's exponential, logarithm and sine.
pub const SUMS: f64 = 1e-4;
/// A few roundings to 11 bits: f16, the CPU's table for GELU, and the hardware's tanh.
pub const HALF: f64 = 2e-3;
/// The sine of an angle of hundreds of radians, which was itself computed in f32.
pub const ANGLES: f64 = 2e-3;
/// Factors cut to TF32, which ggml's own f32 matrix kernel uses on CDNA3 and NVIDIA.
pub const TF32: f64 = 5e-3;
/// A few roundings to 8 bits.
pub const BFLOAT: f64 = 2e-2;
/// Any operation, with its operands or its result in any of the float types.
pub const ANY_FLOAT: f64 = 5e-2;
/// A layer of a model, where each product passes its error on to the next, and the CPU rounds its activations too.
pub const LAYER: f64 = 0.2;
/// Activations rounded to 8-bit integers.
const QUANTISED: f64 = 5e-2;

/// For a result that is good to `in_f32`, and then stored as `kind`.
pub fn stored_as(kind: ggml_type, in_f32: f64) -> f64 {
    match kind {
        _ if in_f32 == EXACT => EXACT,
        GGML_TYPE_F32 => in_f32,
        GGML_TYPE_BF16 => in_f32.max(BFLOAT),
        _ => in_f32.max(HALF),
    }
}

/// For sums of `terms` products with weights of this type.
pub fn product(kind: ggml_type, terms: i64) -> f64 {
    // ggml lets BLAS and its own kernels keep the sum in f16, where the roundings add up as a random walk.
    let half_sums = HALF.max(1.5e-3 * (terms as f64).sqrt());
    match kind {
        GGML_TYPE_F32 => SUMS,
        GGML_TYPE_F16 => half_sums,
        GGML_TYPE_BF16 => BFLOAT,
        // Which of the two applies depends on the chip and the kernel set.
        _ => QUANTISED.max(half_sums),
    }
}

/// The element that is furthest from the reference.
pub struct Worst {
    pub index: usize,
    /// Infinite for NaN, and for an infinity on one side only.
    pub error: f64,
    /// How many elements are beyond the tolerance.
    pub wrong: usize,
}

/// An element's error is its difference, over its own size plus the root mean square of all. So one wrong element
/// shows, and one that is small through cancellation is not held to digits that it cannot have.
pub fn compare(found: &[f32], expected: &[f32], tolerance: f64) -> Worst {
    assert_eq!(found.len(), expected.len());
    let squares = expected.iter().filter(|value| value.is_finite()).map(|&value| f64::from(value).powi(2));
    let typical = (squares.sum::<f64>() / expected.len() as f64).sqrt();
    let mut worst = Worst { index: 0, error: 0.0, wrong: 0 };
    for (index, (&found, &expected)) in found.iter().zip(expected).enumerate().filter(|(_, (a, b))| a != b) {
        let error = (f64::from(found) - f64::from(expected)).abs() / (f64::from(expected).abs() + typical);
        let error = if error.is_nan() { f64::INFINITY } else { error };
        worst.wrong += usize::from(error > tolerance);
        if error > worst.error {
            (worst.index, worst.error) = (index, error);
        }
    }
    worst
}
