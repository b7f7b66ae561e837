//! Matrix products. Sizes are m x n x k: rows of weights, columns of activations, and the length of each.

use super::*;

/// One of each way in which kernels read weights. They get the variants that do not depend on the type.
const SAMPLE_TYPES: [ggml_type; 5] = [F32, F16, BF16, GGML_TYPE_Q8_0, GGML_TYPE_Q4_K];

/// ggml's own f32 matrix kernel takes whole tiles of weights, and few columns.
fn bound(kind: ggml_type, [m, n, k]: [i64; 3]) -> f64 {
    if kind == F32 && m % 32 == 0 && k % 32 == 0 && n <= 16 { TF32 } else { product(kind, k) }
}

/// The first odd number of blocks from `least` elements on.
fn odd_length(kind: ggml_type, least: i64) -> i64 {
    let block = types::traits(kind).blck_size;
    (((least + block - 1) / block) | 1) * block
}

fn add(cases: &mut Cases, tier: Tier, label: &str, [weights, activations]: [ggml_type; 2], size @ [m, n, k]: [i64; 3]) {
    cases.add(tier, format!("{label}/{}/{}", name(weights), sizes(&size)), bound(weights, size), move |g| {
        op!(g, ggml_mul_mat(g.factor(weights, [k, m]), g.factor(activations, [k, n])))
    });
}

pub fn dense(cases: &mut Cases) {
    for kind in types::weight_types() {
        let is_float = FLOATS.contains(&kind);
        // Each count of columns up to 8 has a kernel of its own. Those for floats need an even length.
        add(cases, Quick, "vector", [kind, F32], [11, 1, 512]);
        let length = if is_float { 1030 } else { odd_length(kind, 1024) };
        (1..=8).for_each(|n| add(cases, Full, "vector", [kind, F32], [67, n, length]));
        add(cases, Quick.only_if(SAMPLE_TYPES.contains(&kind)), "vector", [kind, F32], [5, 3, 256]);
        add(cases, Full, "vector", [kind, F32], [1024, 1, 4096]);

        // The quantised kernels come in widths of up to 128 columns, with and without a check for the last rows.
        add(cases, Quick, "matrix", [kind, F32], [21, 11, 256]);
        for n in [9, 24, 31, 48, 64, 77, 96, 112, 128] {
            add(cases, Full, "matrix", [kind, F32], [if n % 16 == 0 { 128 } else { 131 }, n, 512]);
        }
        add(cases, Full, "matrix", [kind, F32], [264, 301, odd_length(kind, 600)]);
        add(cases, Full, "matrix", [kind, F32], [1024, 128, 1024]);

        // Only BLAS takes activations other than f32, so these get there on every chip and with every kernel set.
        let activations = if kind == F16 { F16 } else { BF16 };
        add(cases, Quick, "blas", [kind, activations], [9, 10, 256]);
        add(cases, Full, "blas", [kind, activations], [264, 131, odd_length(kind, 600)]);
    }
    for kind in FLOATS {
        for n in 1..=16 {
            add(cases, Quick.only_if(n == 8), "tiles", [kind, F32], [64, n, 128]);
        }
        for size in [[67, 35, 45], [3, 70, 129], [1, 19, 64]] {
            add(cases, Quick, "odd", [kind, F32], size);
        }
        for size in [[1, 1, 1], [257, 1, 1023], [513, 255, 31], [1000, 1100, 200], [2048, 1536, 128]] {
            add(cases, Full, "odd", [kind, F32], size);
        }
    }
    SAMPLE_TYPES.into_iter().for_each(|kind| layouts(cases, kind));
    for (tier, size @ [m, n, k]) in [(Quick, [35, 19, 72]), (Full, [256, 130, 4096])] {
        cases.add(tier, format!("f32_precision/f16/{}", sizes(&size)), SUMS, move |g| {
            // The request is about the sums, so the activations are such that f16 holds them.
            let activations = g.generated(F32, [k, n], |_, random| (random * 1024.0).round() / 1024.0);
            let result = op!(g, ggml_mul_mat(g.factor(F16, [k, m]), activations));
            // SAFETY: the tensor is of this graph.
            unsafe { ggml_prec_set_acc(g.pointer(result), GGML_PREC_F32) };
            result
        });
    }
    beyond_f16(cases);
    for (tier, order) in [(Quick, 64), (Full, 128), (Full, 256), (Full, 512)] {
        cases.add(tier, format!("hadamard/{order}"), SUMS, move |g| hadamard(g, order));
    }
}

/// Quantised kernels take activations that f16 cannot hold, so whatever stands in for them must too.
fn beyond_f16(cases: &mut Cases) {
    let (kind, k) = (GGML_TYPE_Q8_0, 256);
    let spiked = move |index, random| if index % k == 3 { 1e5 } else { random };
    for n in [8, 9] {
        cases.add(Quick, format!("beyond_f16/q8_0/11x{n}x{k}"), product(kind, k), move |g| {
            op!(g, ggml_mul_mat(g.factor(kind, [k, 11]), g.generated(F32, [k, n], spiked)))
        });
    }
    cases.add(Quick, format!("beyond_f16/q8_0/experts/16x19x{k}"), product(kind, k), move |g| {
        let chosen = g.distinct(I32, [1, 19], 2);
        op!(g, ggml_mul_mat_id(g.factor(kind, [k, 16, 2]), g.generated(F32, [k, 1, 19], spiked), chosen))
    });
}

fn layouts(cases: &mut Cases, kind: ggml_type) {
    let k = if FLOATS.contains(&kind) { 40 } else { 256 };
    for (tier, size @ [m, n, k]) in
        [(Quick, [7, 1, k]), (Quick, [7, 10, k]), (Full, [64, 8, 256]), (Full, [131, 67, 512])]
    {
        let tier = tier.only_if(kind != BF16);
        let mut add = |label: &str, operands: fn(&Graph, ggml_type, [i64; 3]) -> [Tensor; 2]| {
            cases.add(tier, format!("{label}/{}/{}", name(kind), sizes(&size)), bound(kind, size), move |g| {
                let [weights, activations] = operands(g, kind, [m, n, k]);
                op!(g, ggml_mul_mat(weights, activations))
            });
        };
        add("batched", |g, kind, [m, n, k]| [g.factor(kind, [k, m, 2]), g.factor(F32, [k, n, 2])]);
        add("broadcast", |g, kind, [m, n, k]| [g.factor(kind, [k, m, 1, 2]), g.factor(F32, [k, n, 2, 2])]);
        add("permuted", |g, kind, [m, n, k]| {
            [g.factor(kind, [k, 2, m]), g.factor(F32, [k, 2, n])].map(|tensor| g.swap_middle(tensor))
        });
        add("views", |g, kind, [m, n, k]| {
            [g.corner(g.factor(kind, [2 * k, m]), [k, m, 1, 1]), g.corner(g.factor(F32, [k + 8, n]), [k, n, 1, 1])]
        });
    }
}

/// The GPU takes the hint and runs a fast transform; the reference multiplies.
fn hadamard(g: &Graph, order: i64) -> Tensor {
    let matrix = g.generated(F32, [order, order], move |index, _| {
        (-1f32).powi(((index / order) & (index % order)).count_ones() as i32) / (order as f32).sqrt()
    });
    let result = op!(g, ggml_mul_mat(matrix, g.f32([order, 5])));
    // SAFETY: the tensor is of this graph.
    unsafe { ggml_mul_mat_set_hint(g.pointer(result), GGML_HINT_SRC0_IS_HADAMARD) };
    result
}

pub fn experts(cases: &mut Cases) {
    for kind in types::weight_types() {
        let is_sample = SAMPLE_TYPES.contains(&kind);
        let mut variants = vec![
            (Quick.only_if(is_sample), [2, 3], [6, 1, 256]),
            (Quick.only_if(is_sample), [2, 3], [8, 1, 256]),
            (Quick.only_if(is_sample), [2, 3], [32, 9, 256]),
            (Full, [2, 8], [67, 4, 512]),
            (Full, [4, 8], [128, 67, 512]),
        ];
        if is_sample {
            variants.extend([(Full, [8, 64], [64, 131, 256]), (Full, [1, 4], [131, 600, 256])]);
        }
        for (tier, [used, experts], size @ [m, tokens, k]) in variants {
            // An expert may get any number of the tokens, down to one.
            let tolerance = bound(kind, [m, 1, k]);
            cases.add(tier, format!("{}/{used}_of_{experts}/{}", name(kind), sizes(&size)), tolerance, move |g| {
                // A model's experts share their input on the way up, and each has its own on the way down.
                let activations = g.factor(F32, [k, if tokens % 2 == 0 { used } else { 1 }, tokens]);
                let chosen = g.corner(g.distinct(I32, [experts, tokens], experts), [used, tokens, 1, 1]);
                op!(g, ggml_mul_mat_id(g.factor(kind, [k, m, experts]), activations, chosen))
            });
        }
    }
}

pub fn other_blas_calls(cases: &mut Cases) {
    for (tier, size @ [m, n, k]) in [(Quick, [21, 35, 17]), (Full, [257, 131, 300])] {
        for (label, [left, right]) in [("single", [1, 1]), ("batched", [3, 3]), ("broadcast", [2, 4])] {
            cases.add(tier, format!("out_prod/{label}/{}", sizes(&size)), SUMS, move |g| {
                op!(g, ggml_out_prod(g.f32([m, k, left]), g.f32([n, k, right])))
            });
        }
        cases.add(tier, format!("out_prod/transposed/{}", sizes(&size)), SUMS, move |g| {
            op!(g, ggml_out_prod(g.f32([m, k]), op!(g, ggml_transpose(g.f32([k, n])))))
        });
    }
    // ggml has a kernel of its own up to 64 x 32.
    for (tier, order, sides) in [(Quick, 19, 5), (Quick, 70, 5), (Quick, 20, 41), (Full, 64, 32), (Full, 301, 131)] {
        cases.add(tier, format!("solve_tri/{order}x{sides}"), SUMS, move |g| {
            // A heavy diagonal keeps rounding errors from growing.
            let lower =
                g.generated(F32, [order, order, 2], move |index, random| match index % order - index / order % order {
                    0 => 2.0 + random,
                    ..0 => random / (order as f32).sqrt(),
                    _ => 0.0,
                });
            op!(g, ggml_solve_tri(lower, g.f32([sides, order, 2]), true, true, false))
        });
    }
}
