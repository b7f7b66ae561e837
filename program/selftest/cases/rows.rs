//! Operations on whole rows. Their kernels change with the length of a row.

use super::*;

type Operation = fn(&Graph, Tensor) -> Tensor;

const ROWS: [(Tier, Shape); 6] = [
    (Quick, [67, 3, 2, 1]),
    (Quick, [1031, 1, 1, 1]),
    (Full, [5, 301, 2, 2]),
    (Full, [128, 33, 4, 2]),
    (Full, [4096, 33, 1, 1]),
    (Full, [32003, 3, 1, 1]),
];

/// The mean is not zero, so that it matters and sums do not cancel.
fn input(g: &Graph, shape: Shape) -> Tensor {
    g.between(F32, shape, -1.0..3.0)
}

fn add_rows(cases: &mut Cases, label: &str, operation: Operation) {
    for (tier, shape) in ROWS {
        cases.add(tier, format!("{label}/{}", sizes(&shape)), SUMS, move |g| operation(g, input(g, shape)));
    }
}

pub fn norms(cases: &mut Cases) {
    let norms: [(&str, Operation); 3] = [
        ("norm", |g, x| op!(g, ggml_norm(x, 1e-2))),
        ("rms_norm", |g, x| op!(g, ggml_rms_norm(x, 1e-2))),
        ("l2_norm", |g, x| op!(g, ggml_l2_norm(x, 1e-6))),
    ];
    for (label, norm) in norms {
        add_rows(cases, label, norm);
        cases.add(Quick, format!("{label}/view"), SUMS, move |g| {
            norm(g, g.corner(input(g, [40, 3, 3, 2]), [35, 2, 2, 2]))
        });
    }
    for (tier, shape) in [(Quick, [7, 5, 6, 2]), (Full, [33, 31, 64, 2])] {
        cases.add(tier, format!("group_norm/{}", sizes(&shape)), SUMS, move |g| {
            op!(g, ggml_group_norm(input(g, shape), 2, 1e-2))
        });
    }

    add_rows(cases, "soft_max", |g, x| op!(g, ggml_soft_max(x)));
    cases.add(Quick, "soft_max/large_values", SUMS, |g| op!(g, ggml_soft_max(g.between(F32, [67, 3], 190.0..200.0))));
    cases.add(Full, "soft_max/vocabulary", SUMS, |g| op!(g, ggml_soft_max(input(g, [151_936, 2, 1, 1]))));
    for kind in [F32, F16] {
        for (tier, keys, queries) in [(Quick, 37, 2), (Full, 32, 5), (Full, 256, 33), (Full, 1024, 7), (Full, 4099, 3)]
        {
            cases.add(tier, format!("soft_max/mask_alibi_sinks/{}/{keys}x{queries}", name(kind)), SUMS, move |g| {
                let mask = attention::causal_mask(g, kind, keys, queries, 1);
                let result = op!(g, ggml_soft_max_ext(input(g, [keys, queries, 3, 2]), mask, 0.7, 8.0));
                // SAFETY: both tensors are of this graph.
                unsafe { ggml_soft_max_add_sinks(g.pointer(result), g.pointer(g.f32([3]))) };
                result
            });
        }
    }
    // The GPU masks with the lowest finite number, which only soft_max makes equal to the CPU's infinity.
    cases.add_shapes("diag_mask_inf", SUMS, |g, [a, b, c, _]| {
        op!(g, ggml_soft_max(op!(g, ggml_diag_mask_inf(g.f32([a, b, c]), a as i32 / 2))))
    });
}

pub fn reductions(cases: &mut Cases) {
    add_rows(cases, "sum", |g, x| op!(g, ggml_sum(x)));
    add_rows(cases, "sum_rows", |g, x| op!(g, ggml_sum_rows(x)));
    add_rows(cases, "mean", |g, x| op!(g, ggml_mean(x)));
    add_rows(cases, "cumsum", |g, x| op!(g, ggml_cumsum(x)));
    cases
        .add(Quick, "sum_rows/view", SUMS, |g| op!(g, ggml_sum_rows(g.corner(input(g, [40, 3, 3, 1]), [35, 2, 2, 1]))));
    cases.add_shapes("count_equal", EXACT, |g, [a, b, ..]| {
        op!(g, ggml_count_equal(g.indices(I32, [a, b], 3), g.indices(I32, [a, b], 3)))
    });
}

pub fn sorting(cases: &mut Cases) {
    // Equal keys may come in any order, so there are none.
    let keys = |g: &Graph, length: i64, rows: i64| g.distinct(F32, [length, rows], length);
    for (tier, length, rows) in [(Quick, 67, 2), (Full, 8, 301), (Full, 1024, 5), (Full, 4099, 3)] {
        for (label, order) in [("ascending", GGML_SORT_ORDER_ASC), ("descending", GGML_SORT_ORDER_DESC)] {
            cases.add(tier, format!("argsort/{label}/{length}x{rows}"), EXACT, move |g| {
                op!(g, ggml_argsort(keys(g, length, rows), order))
            });
        }
    }
    for (tier, length, rows, kept) in [(Quick, 67, 2, 5), (Quick, 1031, 1, 9), (Full, 256, 33, 8), (Full, 32003, 3, 40)]
    {
        cases.add(tier, format!("argmax/{length}x{rows}"), EXACT, move |g| op!(g, ggml_argmax(keys(g, length, rows))));
        let top = move |g: &Graph| op!(g, ggml_top_k(keys(g, length, rows), kept));
        cases.add(tier, format!("top_k/{kept}_of_{length}x{rows}"), EXACT, top).is_unordered = true;
    }
}
