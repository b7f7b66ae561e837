//! Chains of operations that the backend runs as one kernel, and graphs that it records and replays.

use super::*;

pub fn all(cases: &mut Cases) {
    cases.add_shapes("rms_norm_mul", SUMS, |g, shape| weighted_norm(g, g.f32(shape)));
    cases.add_shapes("rms_norm_mul_add", SUMS, |g, shape| {
        op!(g, ggml_add(weighted_norm(g, g.f32(shape)), g.f32(shape)))
    });
    cases.add_shapes("rms_norm_scale", SUMS, |g, shape| {
        op!(g, ggml_scale(op!(g, ggml_rms_norm(g.f32(shape), 1e-2)), 0.3))
    });
    cases.add_shapes("add_chain", ARITHMETIC, |g, shape| {
        (0..4).fold(g.f32(shape), |sum, _| op!(g, ggml_add(sum, g.f32(shape))))
    });
    cases.add_shapes("mul_chain", ARITHMETIC, |g, shape| {
        (0..3).fold(g.f32(shape), |all, _| op!(g, ggml_mul(all, g.f32(shape))))
    });
    cases.add_shapes("silu_mul", SUMS, |g, shape| op!(g, ggml_mul(op!(g, ggml_silu(g.f32(shape))), g.f32(shape))));
    cases.add_shapes("relu_sqr", ARITHMETIC, |g, shape| op!(g, ggml_sqr(op!(g, ggml_relu(g.f32(shape))))));
    cases.add_shapes("softcap", HALF, |g, shape| {
        op!(g, ggml_scale(op!(g, ggml_tanh(op!(g, ggml_scale(g.between(F32, shape, -90.0..90.0), 1.0 / 30.0)))), 30.0))
    });
    cases.add_shapes("snake", SUMS, |g, [length, channels, ..]| {
        let x = g.f32([length, channels]);
        let wave = op!(g, ggml_sqr(op!(g, ggml_sin(op!(g, ggml_mul(x, g.f32([1, channels])))))));
        op!(g, ggml_add(x, op!(g, ggml_mul(wave, g.f32([1, channels])))))
    });
    cases.add(Quick, "ssm_conv_bias_silu", SUMS, |g| {
        let convolved = op!(g, ggml_ssm_conv(g.f32([6, 128, 1]), g.f32([4, 128])));
        op!(g, ggml_silu(op!(g, ggml_add(convolved, g.f32([128])))))
    });
    for (label, mode) in [("normal", GGML_ROPE_TYPE_NORMAL), ("neox", GGML_ROPE_TYPE_NEOX)] {
        let normed = move |g: &Graph| rope::plain(g, weighted_norm(g, g.f32([64, 2, 3])), mode);
        cases.add(Quick, format!("norm_rope/{label}"), ANGLES, normed);
        cases.add(Quick, format!("norm_rope_store/{label}"), ANGLES, move |g| store(g, normed(g)));
        cases.add(Quick, format!("rope_store/{label}"), ANGLES, move |g| {
            store(g, rope::plain(g, g.f32([64, 2, 3]), mode))
        });
    }
    for (tier, experts, used, tokens) in [(Quick, 8, 2, 3), (Full, 64, 6, 1), (Full, 256, 8, 35)] {
        let (name, weights) =
            (format!("{used}_of_{experts}x{tokens}"), move |g: &Graph| route(g, experts, used, tokens));
        cases.add(tier, format!("router/{name}"), SUMS, move |g| op!(g, ggml_scale(weights(g), 2.5)));
        // Left alone, ggml's search for the pattern reads past the end of this graph.
        cases.add(tier, format!("router/at_the_end/{name}"), SUMS, weights);
    }
    for kind in [F32, F16, GGML_TYPE_Q4_0, GGML_TYPE_Q8_0, GGML_TYPE_Q4_K, GGML_TYPE_Q6_K, GGML_TYPE_MXFP4] {
        for (tier, m, k) in [(Quick.only_if([F16, GGML_TYPE_Q4_K].contains(&kind)), 12, 256), (Full, 257, 1024)] {
            gated_products(cases, tier, kind, m, k);
        }
    }
    // The backend runs a graph directly at first, records it the second time, and from then on replays it.
    for kind in [F32, F16, GGML_TYPE_Q8_0] {
        for (tier, m, n) in [(Quick, 9, 1), (Quick, 9, 10), (Full, 256, 131)] {
            let layer = move |g: &Graph| {
                let projected = op!(g, ggml_mul_mat(g.factor(kind, [256, m]), weighted_norm(g, g.f32([256, n]))));
                op!(g, ggml_add(projected, g.f32([m, n])))
            };
            cases.add(tier, format!("replayed/{}/{m}x{n}x256", name(kind)), product(kind, 256), layer).runs = 3;
        }
    }
}

fn weighted_norm(g: &Graph, x: Tensor) -> Tensor {
    op!(g, ggml_mul(op!(g, ggml_rms_norm(x, 1e-2)), g.f32([g.fields(x).ne[0]])))
}

/// Writes each token's heads to a row of an f16 cache.
fn store(g: &Graph, x: Tensor) -> Tensor {
    let ggml_tensor { ne: [width, heads, tokens, _], nb, .. } = g.fields(x);
    let cache = g.stored(F16, [width * heads, 7], |count, random| values::uneven(F16, count, random));
    op!(g, ggml_set_rows(cache, op!(g, ggml_view_2d(x, width * heads, tokens, nb[2], 0)), g.distinct(I64, [tokens], 7)))
}

/// The normalised weights of each token's best experts.
fn route(g: &Graph, experts: i64, used: i64, tokens: i64) -> Tensor {
    let scores = op!(g, ggml_soft_max(g.between(F32, [experts, tokens], -4.0..4.0)));
    let best = op!(g, ggml_argsort_top_k(scores, used as i32));
    let weights = op!(g, ggml_get_rows(op!(g, ggml_reshape_3d(scores, 1, experts, tokens)), best));
    let weights = op!(g, ggml_reshape_2d(weights, used, tokens));
    let total = op!(g, ggml_clamp(op!(g, ggml_sum_rows(weights)), 1e-4, f32::INFINITY));
    op!(g, ggml_reshape_3d(op!(g, ggml_div(weights, total)), 1, used, tokens))
}

/// The feed-forward block for one token.
fn gated_products(cases: &mut Cases, tier: Tier, kind: ggml_type, m: i64, k: i64) {
    // The errors of two products, each multiplied by the other product.
    let tolerance = 3.0 * product(kind, k);
    cases.add(tier, format!("gated_products/{}/{m}x1x{k}", name(kind)), tolerance, move |g| {
        let x = g.factor(F32, [k, 1]);
        let [gate, up] =
            [(); 2].map(|()| op!(g, ggml_add(op!(g, ggml_mul_mat(g.factor(kind, [k, m]), x)), g.f32([m]))));
        op!(g, ggml_swiglu_split(gate, up))
    });
    cases.add(tier, format!("gated_experts/{}/{m}x1x{k}", name(kind)), tolerance, move |g| {
        let (x, chosen) = (g.factor(F32, [k, 1, 1]), g.distinct(I32, [2, 1], 4));
        let [gate, up] = [(); 2].map(|()| op!(g, ggml_mul_mat_id(g.factor(kind, [k, m, 4]), x, chosen)));
        op!(g, ggml_swiglu_split(gate, up))
    });
}
