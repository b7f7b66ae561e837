//! State-space models, linear attention, and the streams of hyper-connections.

use super::*;

pub fn all(cases: &mut Cases) {
    state_spaces(cases);
    linear_attention(cases);
    hyper_connections(cases);
}

fn state_spaces(cases: &mut Cases) {
    for (tier, size @ [taps, channels, tokens]) in
        [(Quick, [4, 128, 3]), (Quick, [3, 128, 35]), (Full, [4, 1536, 67]), (Full, [9, 256, 1])]
    {
        cases.add(tier, format!("ssm_conv/{}", sizes(&size)), SUMS, move |g| {
            op!(g, ggml_ssm_conv(g.f32([taps - 1 + tokens, channels, 2]), g.f32([taps, channels])))
        });
    }
    let scans = [
        (Quick, [16, 1, 128, 3, 1]),
        (Quick, [128, 16, 1, 2, 1]),
        (Full, [16, 1, 512, 35, 3]),
        (Full, [96, 32, 4, 9, 2]),
        (Full, [128, 64, 8, 35, 2]),
        (Full, [256, 64, 4, 9, 2]),
        (Full, [128, 64, 4, 300, 1]),
    ];
    for (tier, size @ [state, width, heads, tokens, sequences]) in scans {
        // NVIDIA turns a long scan into products of f16 matrices.
        let tolerance = if tokens > 64 { product(F16, state) } else { SUMS };
        cases.add(tier, format!("ssm_scan/{}", sizes(&size)), tolerance, move |g| {
            // Mamba has a decay for each element of the state, and Mamba-2 one for each head.
            let (decays, groups) = if width == 1 { (state, 1) } else { (1, heads.min(2)) };
            let (states, x) = (g.f32([state, width, heads, sequences]), g.f32([width, heads, tokens, sequences]));
            let (steps, decay) = (g.f32([heads, tokens, sequences]), g.between(F32, [decays, heads], -1.0..-0.1));
            let [b, c] = [(); 2].map(|()| g.f32([state, groups, tokens, sequences]));
            op!(g, ggml_ssm_scan(states, x, steps, decay, b, c, g.distinct(I32, [sequences], sequences), 1))
        });
    }
}

fn linear_attention(cases: &mut Cases) {
    for (tier, size @ [width, heads, tokens, sequences]) in
        [(Quick, [64, 1, 2, 1]), (Full, [64, 4, 19, 3]), (Full, [128, 2, 9, 2])]
    {
        let shape = [width, heads, tokens * sequences];
        let decay = move |g: &Graph| g.between(F32, shape, 0.5..1.0);
        let state = move |g: &Graph| g.f32([width * width * heads, sequences]);
        cases.add(tier, format!("rwkv_wkv6/{}", sizes(&size)), SUMS, move |g| {
            op!(g, ggml_rwkv_wkv6(g.f32(shape), g.f32(shape), g.f32(shape), g.f32([width, heads]), decay(g), state(g)))
        });
        cases.add(tier, format!("rwkv_wkv7/{}", sizes(&size)), SUMS, move |g| {
            let (receptance, decay, key, value) = (g.f32(shape), decay(g), g.f32(shape), g.f32(shape));
            op!(g, ggml_rwkv_wkv7(receptance, decay, key, value, short(g, shape), short(g, shape), state(g)))
        });
        cases.add(tier, format!("gated_linear_attn/{}", sizes(&size)), SUMS, move |g| {
            op!(g, ggml_gated_linear_attn(g.f32(shape), g.f32(shape), g.f32(shape), decay(g), state(g), 0.125))
        });
    }
    let nets = [(Quick, [16, 2, 3, 1]), (Full, [32, 4, 1, 2]), (Full, [64, 4, 35, 2]), (Full, [128, 4, 67, 1])];
    for (tier, size @ [width, heads, tokens, sequences]) in nets {
        for (label, gates, snapshots) in [("scalar_gate", 1, 1), ("vector_gate", width, tokens.min(2))] {
            cases.add(tier, format!("gated_delta_net/{label}/{}", sizes(&size)), SUMS, move |g| {
                let [query, key] = [(); 2].map(|()| short(g, [width, heads / 2, tokens, sequences]));
                let value = g.f32([width, heads, tokens, sequences]);
                let gate = g.between(F32, [gates, heads, tokens, sequences], -1.0..0.0);
                let rate = g.between(F32, [1, heads, tokens, sequences], 0.0..1.0);
                let state = g.f32([width, width, heads, sequences]);
                op!(g, ggml_gated_delta_net(query, key, value, gate, rate, state, snapshots))
            });
        }
    }
}

/// Rows of less than unit length, which keep a state from growing.
fn short<const N: usize>(g: &Graph, shape: [i64; N]) -> Tensor {
    let limit = (shape[0] as f32).sqrt().recip();
    g.between(F32, shape, -limit..limit)
}

fn hyper_connections(cases: &mut Cases) {
    const STREAMS: i64 = 4;
    for (tier, size @ [width, tokens]) in [(Quick, [67, 3]), (Full, [1031, 67])] {
        let (streams, mixes) = ([width, STREAMS, tokens], (2 + STREAMS) * STREAMS);
        let named = |label| format!("dsv4_hc/{label}/{}", sizes(&size));
        cases.add(tier, named("comb"), SUMS, move |g| {
            op!(g, ggml_dsv4_hc_comb(g.f32([mixes, tokens]), g.f32([3]), g.f32([mixes]), 1e-6, 4))
        });
        cases
            .add(tier, named("pre"), SUMS, move |g| op!(g, ggml_dsv4_hc_pre(g.f32(streams), g.f32([STREAMS, tokens]))));
        cases.add(tier, named("pre_gated"), SUMS, move |g| {
            op!(g, ggml_dsv4_hc_pre_gated(g.f32(streams), g.f32(streams), 0.5))
        });
        for (label, is_mixed) in [("post", true), ("post_identity", false)] {
            cases.add(tier, named(label), SUMS, move |g| {
                let mix = if is_mixed { g.pointer(g.f32([STREAMS, STREAMS, tokens])) } else { ptr::null_mut() };
                let [x, residual, weights] =
                    [g.f32([width, tokens]), g.f32(streams), g.f32([STREAMS, tokens])].map(|it| g.pointer(it));
                // SAFETY: the tensors are of this graph, and ggml takes a null mix for the identity.
                unsafe { g.adopt(ggml_dsv4_hc_post(g.context(), x, residual, weights, mix)) }
            });
        }
    }
}
