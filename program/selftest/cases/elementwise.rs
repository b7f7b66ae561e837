//! Operations on single elements, and on pairs.

use super::*;

type Unary = fn(&Graph, Tensor) -> Tensor;
type Binary = fn(&Graph, Tensor, Tensor) -> Tensor;

pub fn unary(cases: &mut Cases) {
    let activations = [
        ("abs", GGML_UNARY_OP_ABS, EXACT),
        ("sgn", GGML_UNARY_OP_SGN, EXACT),
        ("neg", GGML_UNARY_OP_NEG, EXACT),
        ("step", GGML_UNARY_OP_STEP, EXACT),
        ("relu", GGML_UNARY_OP_RELU, EXACT),
        ("floor", GGML_UNARY_OP_FLOOR, EXACT),
        ("ceil", GGML_UNARY_OP_CEIL, EXACT),
        ("round", GGML_UNARY_OP_ROUND, EXACT),
        ("trunc", GGML_UNARY_OP_TRUNC, EXACT),
        ("hardswish", GGML_UNARY_OP_HARDSWISH, ARITHMETIC),
        ("hardsigmoid", GGML_UNARY_OP_HARDSIGMOID, ARITHMETIC),
        ("elu", GGML_UNARY_OP_ELU, SUMS),
        ("sigmoid", GGML_UNARY_OP_SIGMOID, SUMS),
        ("silu", GGML_UNARY_OP_SILU, SUMS),
        ("exp", GGML_UNARY_OP_EXP, SUMS),
        ("expm1", GGML_UNARY_OP_EXPM1, SUMS),
        ("softplus", GGML_UNARY_OP_SOFTPLUS, SUMS),
        ("gelu_erf", GGML_UNARY_OP_GELU_ERF, SUMS),
        ("tanh", GGML_UNARY_OP_TANH, HALF),
        ("gelu", GGML_UNARY_OP_GELU, HALF),
        ("gelu_quick", GGML_UNARY_OP_GELU_QUICK, HALF),
    ];
    let activations = activations.into_iter().filter(|(_, function, _)| is_known(*function));
    for (label, function, tolerance) in activations.clone() {
        for (kind, (tier, shape)) in FLOATS.into_iter().flat_map(|kind| SHAPES.map(|shape| (kind, shape))) {
            let tier = tier.only_if(kind == F32 || label == "silu" || (kind == F16 && tolerance != EXACT));
            let name = format!("{label}/{}/{}", name(kind), sizes(&shape));
            cases.add(tier, name, stored_as(kind, tolerance), move |g| {
                op!(g, ggml_unary(g.between(kind, shape, -4.0..4.0), function))
            });
        }
    }
    // An exponential overflows on the way, which must not end in NaN.
    for (label, function, tolerance) in activations.filter(|(label, ..)| !label.starts_with("exp")) {
        let tier = Quick.only_if(["silu", "gelu"].contains(&label));
        cases.add(tier, format!("{label}/large_values"), tolerance, move |g| {
            op!(g, ggml_unary(g.between(F32, [259], -200.0..200.0), function))
        });
    }

    let functions: [(&str, f32, f64, Unary); 8] = [
        ("sqr", -4.0, ARITHMETIC, |g, x| op!(g, ggml_sqr(x))),
        ("sqrt", 0.0, ARITHMETIC, |g, x| op!(g, ggml_sqrt(x))),
        ("log", 0.01, SUMS, |g, x| op!(g, ggml_log(x))),
        ("sin", -4.0, SUMS, |g, x| op!(g, ggml_sin(x))),
        ("cos", -4.0, SUMS, |g, x| op!(g, ggml_cos(x))),
        ("clamp", -4.0, EXACT, |g, x| op!(g, ggml_clamp(x, -0.5, 2.25))),
        ("leaky_relu", -4.0, ARITHMETIC, |g, x| op!(g, ggml_leaky_relu(x, 0.1, false))),
        ("xielu", -4.0, SUMS, |g, x| op!(g, ggml_xielu(x, 0.8, 0.6, 0.5, -1e-6))),
    ];
    for (label, lowest, tolerance, function) in functions {
        for kind in [F32, F16] {
            cases.add_shapes(&format!("{label}/{}", name(kind)), stored_as(kind, tolerance), move |g, shape| {
                function(g, g.between(kind, shape, lowest..4.0))
            });
        }
    }
    for kind in [F32, BF16] {
        cases.add_shapes(&format!("scale/{}", name(kind)), stored_as(kind, ARITHMETIC), move |g, shape| {
            op!(g, ggml_scale_bias(g.between(kind, shape, -1.0..1.0), 1.7, -0.3))
        });
    }
    cases.add_shapes("fill", EXACT, |g, shape| op!(g, ggml_fill(g.f32(shape), 2.5)));
    cases.add(Quick, "arange", ARITHMETIC, |g| op!(g, ggml_arange(-3.0, 70.0, 0.25)));
    for width in [64, 321] {
        cases.add(Quick, format!("timestep_embedding/{width}"), ANGLES, move |g| {
            op!(g, ggml_timestep_embedding(g.between(F32, [3], 0.0..300.0), width, 10000))
        });
    }
}

pub fn gated(cases: &mut Cases) {
    let gates = [
        ("reglu", GGML_GLU_OP_REGLU, ARITHMETIC),
        ("swiglu", GGML_GLU_OP_SWIGLU, SUMS),
        ("geglu_erf", GGML_GLU_OP_GEGLU_ERF, SUMS),
        // The CPU's table rounds the argument too, and the other half multiplies that error.
        ("geglu", GGML_GLU_OP_GEGLU, 2.0 * HALF),
        ("geglu_quick", GGML_GLU_OP_GEGLU_QUICK, 2.0 * HALF),
    ];
    for (label, gate, tolerance) in gates {
        for (kind, (tier, shape)) in FLOATS.into_iter().flat_map(|kind| SHAPES.map(|shape| (kind, shape))) {
            let named = |variant| format!("{label}/{variant}/{}/{}", name(kind), sizes(&shape));
            let (tolerance, [a, b, c, d]) = (stored_as(kind, tolerance), shape);
            let doubled = move |g: &Graph| g.between(kind, [2 * a, b, c, d], -4.0..4.0);
            cases.add(tier.only_if(kind == F32), named("halves"), tolerance, move |g| {
                op!(g, ggml_glu(doubled(g), gate, false))
            });
            cases.add(Full, named("swapped"), tolerance, move |g| op!(g, ggml_glu(doubled(g), gate, true)));
            cases.add(tier.only_if(kind == F16), named("split"), tolerance, move |g| {
                op!(g, ggml_glu_split(g.corner(doubled(g), shape), g.between(kind, shape, -4.0..4.0), gate))
            });
        }
    }
    let wide = |g: &Graph, shape: Shape| g.between(F32, shape, -9.0..9.0);
    cases.add_shapes("swiglu_oai", SUMS, move |g, shape| {
        op!(g, ggml_swiglu_oai(wide(g, shape), wide(g, shape), 1.702, 7.0))
    });
    cases.add_shapes("swiglu_clamp", SUMS, move |g, shape| {
        op!(g, ggml_swiglu_clamp(wide(g, shape), wide(g, shape), 7.0))
    });
}

pub fn binary(cases: &mut Cases) {
    let operations: [(&str, Binary); 4] = [
        ("add", |g, a, b| op!(g, ggml_add(a, b))),
        ("sub", |g, a, b| op!(g, ggml_sub(a, b))),
        ("mul", |g, a, b| op!(g, ggml_mul(a, b))),
        ("div", |g, a, b| op!(g, ggml_div(a, b))),
    ];
    let pairs = [
        (Quick, "tiled", [66, 4, 2, 3], [33, 2, 1, 3]),
        (Quick, "same", [67, 3, 2, 2], [67, 3, 2, 2]),
        (Full, "scalar", [67, 3, 2, 2], [1, 1, 1, 1]),
        (Full, "row", [4099, 33, 2, 1], [4099, 1, 1, 1]),
        (Full, "column", [1025, 33, 2, 2], [1, 33, 1, 2]),
        // More planes than a grid has room for.
        (Full, "many_planes", [2, 1, 2100, 2100], [1, 1, 2100, 1]),
    ];
    for (label, operation) in operations {
        for [left, right] in [[F32, F32], [F16, F16], [F16, F32], [BF16, BF16], [BF16, F32]] {
            for (tier, variant, shape, right_shape) in pairs {
                if variant == "many_planes" && (label, left) != ("add", F32) {
                    continue;
                }
                let tier = tier.only_if(left == F32 || (label == "mul" && variant == "tiled"));
                let name = format!("{label}/{variant}/{}_{}", name(left), name(right));
                cases.add(tier, name, stored_as(left, ARITHMETIC), move |g| {
                    operation(g, g.between(left, shape, -2.0..2.0), g.between(right, right_shape, 0.5..2.0))
                });
            }
        }
        cases.add(Quick, format!("{label}/views"), ARITHMETIC, move |g| {
            let right = g.swap_middle(g.between(F32, [35, 2, 3, 1], 0.5..2.0));
            operation(g, g.corner(g.f32([40, 5, 3, 2]), [35, 3, 2, 2]), right)
        });
    }
    cases.add_shapes("add/in_place", ARITHMETIC, |g, shape| op!(g, ggml_add_inplace(g.f32(shape), g.f32([shape[0]]))));
    cases.add_shapes("add1", ARITHMETIC, |g, shape| op!(g, ggml_add1(g.f32(shape), g.f32([1]))));
    cases.add_shapes("add_id", ARITHMETIC, |g, [width, used, tokens, _]| {
        op!(g, ggml_add_id(g.f32([width, used, tokens]), g.f32([width, 16]), g.distinct(I32, [used, tokens], 16)))
    });
    cases.add_shapes("acc", ARITHMETIC, |g, shape @ [a, b, c, d]| {
        let target = g.f32(shape);
        let [element, row, plane, volume] = g.fields(target).nb;
        op!(g, ggml_acc(target, g.f32([a - 5, b - 1, c, d]), row, plane, volume, row + 2 * element))
    });
}
