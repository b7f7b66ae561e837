//! The operations that reach BLAS or an optional kernel, on a GPU against the CPU backend. The shapes are
//! small enough for an emulator, and odd enough to end in partial tiles.

use crate::graph::{Graph, Tensor, compute};
use crate::support::trial;
use ggml_hip_sys::*;
use libtest_mimic::Trial;
use std::ffi::CStr;
use std::sync::Mutex;

/// Bounds on the relative error of the whole result: a few roundings to each type's precision.
const F32_ERROR: f64 = 1e-5;
const F16_ERROR: f64 = 2e-3;
const BF16_ERROR: f64 = 1e-2;
/// The CPU rounds the vectors to 8 bits.
const QUANTISED_ERROR: f64 = 2e-2;

struct Case {
    name: String,
    tolerance: f64,
    /// Whether a set without some kernels may report it as unsupported.
    is_optional: bool,
    describe: Box<dyn Fn(&Graph) -> Tensor + Send>,
}

fn case(name: String, tolerance: f64, describe: impl Fn(&Graph) -> Tensor + Send + 'static) -> Case {
    Case { name, tolerance, is_optional: false, describe: Box::new(describe) }
}

fn type_name(kind: ggml_type) -> &'static str {
    // SAFETY: the type is valid, and its name a static C string.
    unsafe { CStr::from_ptr(ggml_type_name(kind)) }.to_str().unwrap()
}

/// `batches` are the weights' and the vectors' two outer dimensions.
fn product(kind: ggml_type, [m, n, k]: [i64; 3], batches: [[i64; 2]; 2], tolerance: f64) -> Case {
    let [[a2, a3], [b2, b3]] = batches;
    case(format!("mul_mat::{}_{m}x{n}x{k}_{a2}x{a3}_{b2}x{b3}", type_name(kind)), tolerance, move |graph| {
        // SAFETY: the tensors are of this context, and their shapes fit.
        unsafe {
            ggml_mul_mat(graph.context, graph.input(kind, [k, m, a2, a3]), graph.input(GGML_TYPE_F32, [k, n, b2, b3]))
        }
    })
}

fn products() -> Vec<Case> {
    let (single, batched, broadcast) = ([[1, 1], [1, 1]], [[3, 1], [3, 1]], [[2, 1], [4, 2]]);
    let mut cases = Vec::new();
    for (kind, tolerance) in [(GGML_TYPE_F32, F32_ERROR), (GGML_TYPE_F16, F16_ERROR), (GGML_TYPE_BF16, BF16_ERROR)] {
        cases.extend(
            [[64, 1, 64], [64, 8, 128], [64, 64, 64], [131, 67, 45], [3, 130, 257]]
                .map(|size| product(kind, size, single, tolerance)),
        );
        cases.extend([batched, broadcast].map(|batches| product(kind, [19, 23, 40], batches, tolerance)));
    }
    let quantised = [
        GGML_TYPE_Q1_0,
        GGML_TYPE_Q2_0,
        GGML_TYPE_Q4_0,
        GGML_TYPE_Q4_1,
        GGML_TYPE_Q5_0,
        GGML_TYPE_Q5_1,
        GGML_TYPE_Q8_0,
        GGML_TYPE_Q2_K,
        GGML_TYPE_Q3_K,
        GGML_TYPE_Q4_K,
        GGML_TYPE_Q5_K,
        GGML_TYPE_Q6_K,
        GGML_TYPE_IQ1_S,
        GGML_TYPE_IQ1_M,
        GGML_TYPE_IQ2_XXS,
        GGML_TYPE_IQ2_XS,
        GGML_TYPE_IQ2_S,
        GGML_TYPE_IQ3_XXS,
        GGML_TYPE_IQ3_S,
        GGML_TYPE_IQ4_NL,
        GGML_TYPE_IQ4_XS,
        GGML_TYPE_MXFP4,
        GGML_TYPE_NVFP4,
    ];
    for kind in quantised {
        cases.extend([1, 19].map(|columns| product(kind, [21, columns, 256], single, QUANTISED_ERROR)));
    }
    // With this many columns even the full set uses BLAS on RDNA3.
    cases.extend(
        [single, batched, broadcast].map(|batches| product(GGML_TYPE_Q6_K, [9, 130, 256], batches, QUANTISED_ERROR)),
    );
    cases
}

fn other_operations() -> Vec<Case> {
    let mut cases = Vec::new();
    for (kind, tolerance) in [(GGML_TYPE_F16, F16_ERROR), (GGML_TYPE_Q4_K, QUANTISED_ERROR)] {
        cases.push(case(format!("mul_mat_id::{}", type_name(kind)), tolerance, move |graph| {
            let experts =
                graph.input_with(GGML_TYPE_I32, [2, 24, 1, 1], |index, _| ((index / 2 + index % 2) % 3) as f32);
            // SAFETY: the tensors are of this context, and their shapes fit.
            unsafe {
                ggml_mul_mat_id(
                    graph.context,
                    graph.input(kind, [256, 32, 3, 1]),
                    graph.input(GGML_TYPE_F32, [256, 1, 24, 1]),
                    experts,
                )
            }
        }));
    }
    for (kind, is_optional) in [(GGML_TYPE_Q8_0, false), (GGML_TYPE_Q4_K, true)] {
        let view = case(format!("mul_mat::{}_view", type_name(kind)), QUANTISED_ERROR, move |graph| {
            // SAFETY: the view is the first half of each row.
            unsafe {
                let weights = ggml_view_2d(
                    graph.context,
                    graph.input(kind, [512, 16, 1, 1]),
                    256,
                    16,
                    ggml_row_size(kind, 512),
                    0,
                );
                ggml_mul_mat(graph.context, weights, graph.input(GGML_TYPE_F32, [256, 19, 1, 1]))
            }
        });
        cases.push(Case { is_optional, ..view });
    }
    for batches in [[1, 1], [3, 3], [2, 4]] {
        cases.push(case(format!("out_prod::{}_{}", batches[0], batches[1]), F32_ERROR, move |graph| {
            let [a, b] = [(21, batches[0]), (35, batches[1])]
                .map(|(rows, batch)| graph.input(GGML_TYPE_F32, [rows, 17, batch, 1]));
            // SAFETY: the tensors are of this context, and their shapes fit.
            unsafe { ggml_out_prod(graph.context, a, b) }
        }));
    }
    // ggml has a kernel of its own up to 64 x 32.
    for [n, k] in [[70, 5], [20, 41]] {
        cases.push(case(format!("solve_tri::{n}x{k}"), F32_ERROR, move |graph| {
            let lower =
                graph.input_with(GGML_TYPE_F32, [n, n, 2, 1], |index, random| match index % n - index / n % n {
                    0 => 2.0 + random,
                    ..0 => random / 8.0,
                    _ => 0.0,
                });
            // SAFETY: the tensors are of this context, and their shapes fit.
            unsafe { ggml_solve_tri(graph.context, lower, graph.input(GGML_TYPE_F32, [k, n, 2, 1]), true, true, false) }
        }));
    }
    // These reach the vector, tile and matrix-unit kernels.
    for [queries, heads] in [[1, 1], [5, 1], [8, 2]] {
        let attention = case(format!("flash_attn::{queries}x{heads}"), 1e-2, move |graph| {
            let (query, mask) =
                (graph.input(GGML_TYPE_F32, [64, queries, heads, 1]), graph.input(GGML_TYPE_F16, [256, queries, 1, 1]));
            let [keys, values] = [(); 2].map(|()| graph.input(GGML_TYPE_F16, [64, 256, 1, 1]));
            // SAFETY: the tensors are of this context, and their shapes fit.
            unsafe { ggml_flash_attn_ext(graph.context, query, keys, values, mask, 0.125, 0.0, 0.0) }
        });
        cases.push(Case { is_optional: true, ..attention });
    }
    cases
}

fn gpu() -> Option<ggml_backend_dev_t> {
    // SAFETY: device 0 is asked for only if there is one.
    unsafe { (ggml_backend_cuda_get_device_count() > 0).then(|| ggml_backend_reg_dev_get(ggml_backend_cuda_reg(), 0)) }
}

fn is_supported(case: &Case, device: ggml_backend_dev_t) -> bool {
    crate::graph::with_result(&case.describe, |_, result| {
        // SAFETY: the device is ggml's, and the tensor alive.
        unsafe { ggml_backend_dev_supports_op(device, result) }
    })
}

fn check(case: &Case) {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    assert!(is_supported(case, gpu().unwrap()), "the GPU reports it as unsupported");
    // SAFETY: the CPU device always exists.
    let expected = compute(unsafe { ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU) }, &case.describe);
    let found = compute(gpu().unwrap(), &case.describe);
    let norm = |values: &mut dyn Iterator<Item = f32>| values.map(|value| f64::from(value).powi(2)).sum::<f64>().sqrt();
    let error = norm(&mut found.iter().zip(&expected).map(|(f, e)| f - e)) / norm(&mut expected.iter().copied());
    assert!(error < case.tolerance, "relative error {error:.2e}, allowed {:.0e}", case.tolerance);
}

pub fn all() -> Vec<Trial> {
    let make_trial = |case: Case| {
        let skip_reason = match gpu() {
            None => Some("no usable GPU"),
            Some(gpu) if case.is_optional && KERNELS != "full" && !is_supported(&case, gpu) => {
                Some("not in this kernel set")
            }
            Some(_) => None,
        };
        trial(case.name.clone(), skip_reason, move || check(&case))
    };
    products().into_iter().chain(other_operations()).map(make_trial).collect()
}
