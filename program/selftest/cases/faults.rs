//! What some version of ggml offers, and then gets wrong or aborts on. Each must be repaired, or else skipped.

use super::*;

pub fn all(cases: &mut Cases) {
    views(cases);
    attention::faults(cases);
    products(cases);
    for taps in [5, 7, 15] {
        cases.add(Quick, format!("ssm_conv/{taps}"), SUMS, move |g| {
            op!(g, ggml_ssm_conv(g.f32([taps + 2, 128, 1]), g.f32([taps, 128])))
        });
    }
    cases.add(Full, "pad/many_rows", EXACT, |g| op!(g, ggml_pad(g.f32([1, 65600]), 1, 0, 0, 0)));
    cases.add(Full, "rms_norm/many_planes", SUMS, |g| op!(g, ggml_rms_norm(g.f32([2, 1, 65600]), 1e-6)));
    // A block transposes several planes through the same shared memory.
    cases.add(Quick, "transpose/planes", EXACT, |g| op!(g, ggml_cont(op!(g, ggml_transpose(g.f32([33, 35, 5]))))));
}

/// Operands with gaps between their rows.
fn views(cases: &mut Cases) {
    let rows = |g: &Graph, kind| g.corner_or_copy(g.between(kind, [40, 3, 2], 0.5..4.0), [35, 3, 2, 1]);
    // An older ggml clamps in place, and the copy gives both sides a result of one shape.
    for kind in [F32, F16] {
        cases.add(Quick, format!("view/clamp/{}", name(kind)), stored_as(kind, EXACT), move |g| {
            op!(g, ggml_cont(op!(g, ggml_clamp(rows(g, kind), 1.0, 2.25))))
        });
    }
    cases.add(Full, "view/clamp/planes", EXACT, |g| {
        op!(g, ggml_cont(op!(g, ggml_clamp(g.corner_or_copy(g.f32([40, 5, 3]), [35, 3, 2, 1]), -0.5, 0.25))))
    });
    cases.add(Full, "view/scale", ARITHMETIC, move |g| op!(g, ggml_scale(rows(g, F32), 1.7)));
    cases.add(Full, "view/softcap", HALF, move |g| {
        op!(g, ggml_scale(op!(g, ggml_tanh(op!(g, ggml_scale(rows(g, F32), 0.5)))), 2.0))
    });
    cases.add(Full, "view/sqr", ARITHMETIC, move |g| op!(g, ggml_sqr(rows(g, F32))));
    cases.add(Full, "view/log", SUMS, move |g| op!(g, ggml_log(rows(g, F32))));
    cases.add(Full, "view/leaky_relu", ARITHMETIC, move |g| op!(g, ggml_leaky_relu(rows(g, F32), 0.1, false)));
    cases.add(Full, "view/sum", SUMS, move |g| op!(g, ggml_sum(rows(g, F32))));
    cases.add(Full, "view/argsort", EXACT, move |g| op!(g, ggml_argsort(rows(g, F32), GGML_SORT_ORDER_ASC)));
}

fn products(cases: &mut Cases) {
    // The first leaves most of a tile empty, and the second is no multiple of what a wave of 64 lanes reads.
    for (kind, size @ [m, tokens, k]) in [(GGML_TYPE_Q4_K, [32, 9, 256]), (F16, [64, 17, 192])] {
        cases.add(Quick, format!("experts/{}/{}", name(kind), sizes(&size)), product(kind, k), move |g| {
            let (weights, chosen) = (g.factor(kind, [k, m, 2]), g.distinct(I32, [1, tokens], 2));
            op!(g, ggml_mul_mat_id(weights, g.factor(F32, [k, 1, tokens]), chosen))
        });
    }
    // A kernel set without this type takes this in more than one slice of rows, and of columns.
    let (kind, size @ [m, n, k]) = (GGML_TYPE_Q4_0, [1030, 4101, 32]);
    cases.add(Full, format!("slices/{}", sizes(&size)), product(kind, k), move |g| {
        op!(g, ggml_mul_mat(g.factor(kind, [k, m]), g.factor(F32, [k, n])))
    });
}
