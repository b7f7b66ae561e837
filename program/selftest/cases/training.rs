//! Gradients, losses and optimisers.

use super::*;

pub fn all(cases: &mut Cases) {
    cases.add_shapes("silu_back", SUMS, |g, shape| {
        op!(g, ggml_silu_back(g.f32(shape), g.between(F32, shape, -4.0..4.0)))
    });
    cases.add_shapes("rms_norm_back", SUMS, |g, shape| op!(g, ggml_rms_norm_back(g.f32(shape), g.f32(shape), 1e-2)));
    cases.add_shapes("soft_max_back", SUMS, |g, shape| {
        op!(g, ggml_soft_max_ext_back(g.f32(shape), probabilities(g, shape), 0.7, 0.0))
    });
    cases.add_shapes("repeat_back", SUMS, |g, shape @ [a, b, c, d]| {
        op!(g, ggml_repeat_back(g.f32([a, 3 * b, c, 2 * d]), g.blank(F32, shape)))
    });
    cases.add_shapes("get_rows_back", SUMS, |g, [width, rows, ..]| {
        let (gradient, taken) = (g.f32([width, 2 * rows]), g.indices(I32, [2 * rows], rows));
        op!(g, ggml_get_rows_back(gradient, taken, g.blank(F32, [width, rows])))
    });
    cases.add_shapes("cross_entropy_loss", SUMS, |g, shape| {
        op!(g, ggml_cross_entropy_loss(g.between(F32, shape, -4.0..4.0), probabilities(g, shape)))
    });
    cases.add_shapes("cross_entropy_loss_back", SUMS, |g, shape| {
        let gradient = g.between(F32, [1], 0.5..1.0);
        op!(g, ggml_cross_entropy_loss_back(gradient, g.between(F32, shape, -4.0..4.0), probabilities(g, shape)))
    });
    cases.add_shapes("opt_step_sgd", SUMS, |g, shape| {
        op!(g, ggml_opt_step_sgd(parameter(g, shape), g.f32(shape), g.between(F32, [2], 0.1..0.5)))
    });
    cases.add_shapes("opt_step_adamw", SUMS, |g, shape| {
        // The rate, both betas, epsilon, the decay, and both corrections of bias.
        let settings = g.generated(F32, [7], |index, _| [0.1, 0.9, 0.99, 1e-3, 0.1, 1.5, 2.5][index as usize]);
        let (mean, variance) = (g.f32(shape), g.between(F32, shape, 0.1..1.0));
        // The step updates these too.
        g.output(mean);
        g.output(variance);
        op!(g, ggml_opt_step_adamw(parameter(g, shape), g.f32(shape), mean, variance, settings))
    });
}

/// Rows that sum to about 1.
fn probabilities(g: &Graph, shape: Shape) -> Tensor {
    g.between(F32, shape, 0.0..2.0 / shape[0] as f32)
}

fn parameter(g: &Graph, shape: Shape) -> Tensor {
    let tensor = g.f32(shape);
    // SAFETY: the tensor is of this graph.
    unsafe { ggml_set_param(g.pointer(tensor)) };
    tensor
}
