//! Operations that move and convert elements.

use super::*;

/// The types that the GPU can quantise to, for the cache of keys and values.
const CACHE_TYPES: [ggml_type; 6] =
    [GGML_TYPE_Q8_0, GGML_TYPE_Q4_0, GGML_TYPE_Q4_1, GGML_TYPE_Q5_0, GGML_TYPE_Q5_1, GGML_TYPE_IQ4_NL];

/// An input that has this type on the CPU too, since the type is what these cases are about.
fn stored<const N: usize>(g: &Graph, kind: ggml_type, shape: [i64; N]) -> Tensor {
    match kind {
        I32 => g.indices(I32, shape, 100_000),
        _ => g.stored(kind, shape, move |count, random| values::uneven(kind, count, random)),
    }
}

/// f32 values near the steps of `kind`. Halfway between two, either would be right.
fn quantisable<const N: usize>(g: &Graph, kind: ggml_type, shape: [i64; N]) -> Tensor {
    g.stored(F32, shape, move |count, random| {
        types::encode(F32, &types::decode(kind, &values::uneven(kind, count, random)))
    })
}

pub fn copies(cases: &mut Cases) {
    for (from, to) in FLOATS.into_iter().flat_map(|from| FLOATS.map(|to| (from, to))).chain([(I32, I32), (I32, F32)]) {
        for (tier, shape @ [a, b, c, d]) in SHAPES {
            let named = |variant| format!("cpy/{variant}/{}_to_{}/{}", name(from), name(to), sizes(&shape));
            cases.add(tier, named("dense"), EXACT, move |g| op!(g, ggml_cast(stored(g, from, shape), to)));
            cases.add(tier.only_if(from == F32), named("views"), EXACT, move |g| {
                let target = g.corner(stored(g, to, [a + 3, b + 1, c, d]), shape);
                op!(g, ggml_cpy(g.swap_middle(stored(g, from, [a, c, b, d])), target))
            });
        }
    }
    cases.add_shapes("cpy/dense/f32_to_i32", EXACT, |g, shape| {
        op!(g, ggml_cast(g.between(F32, shape, -99.0..99.0), I32))
    });
    for kind in CACHE_TYPES {
        for (tier, shape) in [(Quick, [96, 3, 2]), (Full, [1056, 33, 3])] {
            cases.add(tier, format!("cpy/f32_to_{}/{}", name(kind), sizes(&shape)), HALF, move |g| {
                op!(g, ggml_cast(quantisable(g, kind, shape), kind))
            });
            if kind != GGML_TYPE_IQ4_NL {
                cases.add(tier, format!("cpy/{}_to_f32/{}", name(kind), sizes(&shape)), ARITHMETIC, move |g| {
                    op!(g, ggml_cast(stored(g, kind, shape), F32))
                });
            }
        }
    }
    for kind in FLOATS {
        cases.add_shapes(&format!("cont/transposed/{}", name(kind)), EXACT, move |g, [a, b, c, _]| {
            op!(g, ggml_cont(op!(g, ggml_transpose(stored(g, kind, [a, 11 * b, c])))))
        });
    }
    cases.add_shapes("cont/swapped", EXACT, |g, shape| op!(g, ggml_cont(g.swap_middle(g.f32(shape)))));
    cases.add_shapes("cont/rotated", EXACT, |g, shape| {
        op!(g, ggml_cont(op!(g, ggml_permute(g.f32(shape), 2, 0, 3, 1))))
    });
    cases
        .add_shapes("dup", EXACT, |g, shape @ [a, b, c, d]| op!(g, ggml_dup(g.corner(g.f32([a + 1, b, c, d]), shape))));
    for kind in [F32, I32] {
        cases.add_shapes(&format!("set/{}", name(kind)), EXACT, move |g, shape @ [a, b, c, d]| {
            let target = stored(g, kind, shape);
            let [element, row, plane, volume] = g.fields(target).nb;
            op!(g, ggml_set(target, stored(g, kind, [a - 5, b - 1, c, d]), row, plane, volume, row + 2 * element))
        });
    }
}

pub fn indexing(cases: &mut Cases) {
    for kind in types::weight_types().into_iter().filter(|&kind| kind != GGML_TYPE_NVFP4).chain([I32]) {
        let is_quantised = types::traits(kind).is_quantized;
        let (odd, tolerance) = if is_quantised { (0, ARITHMETIC) } else { (3, EXACT) };
        for (tier, [width, rows, taken, batch]) in [(Quick, [256 + odd, 5, 3, 1]), (Full, [2304 + odd, 19, 33, 3])] {
            let name = format!("get_rows/{}/{}", name(kind), sizes(&[width, taken, batch]));
            cases.add(tier, name, tolerance, move |g| {
                op!(g, ggml_get_rows(stored(g, kind, [width, rows, batch]), g.indices(I32, [taken, batch], rows)))
            });
        }
    }
    for kind in FLOATS.into_iter().chain(CACHE_TYPES) {
        let (odd, tolerance) = if types::traits(kind).is_quantized { (0, HALF) } else { (3, EXACT) };
        for (tier, index, [width, rows, given]) in [(Quick, I64, [96 + odd, 7, 3]), (Full, I32, [1056 + odd, 67, 33])] {
            let name = format!("set_rows/{}/{}/{}", name(kind), name(index), sizes(&[width, given]));
            cases.add(tier, name, tolerance, move |g| {
                let shape = [width, given, 2, 2];
                let source = if odd == 0 { quantisable(g, kind, shape) } else { g.f32(shape) };
                let target = stored(g, kind, [width, rows, 2, 2]);
                op!(g, ggml_set_rows(target, source, g.distinct(index, [given, 1, 2], rows)))
            });
        }
    }
    cases.add(Quick, "set_rows/f16_to_f16", EXACT, |g| {
        op!(g, ggml_set_rows(stored(g, F16, [67, 7]), stored(g, F16, [67, 3]), g.distinct(I64, [3], 7)))
    });
}

pub fn rearrangements(cases: &mut Cases) {
    for kind in [F32, F16] {
        cases.add_shapes(&format!("repeat/{}", name(kind)), EXACT, move |g, shape @ [a, b, c, d]| {
            op!(g, ggml_repeat_4d(stored(g, kind, shape), 2 * a, b, 2 * c, d))
        });
    }
    for (kind, dimension) in
        [F32, F16, BF16, GGML_TYPE_Q8_0].into_iter().flat_map(|kind| [0, 1, 2, 3].map(|it| (kind, it)))
    {
        let shape = [if kind == GGML_TYPE_Q8_0 { 96 } else { 67 }, 3, 2, 2];
        let mut other = shape;
        other[dimension] *= 2;
        let named = |variant| format!("concat/{variant}/{}/dimension_{dimension}", name(kind));
        cases.add(Quick.only_if(kind == F32 || dimension == 0), named("dense"), EXACT, move |g| {
            op!(g, ggml_concat(stored(g, kind, shape), stored(g, kind, other), dimension as i32))
        });
        if kind != GGML_TYPE_Q8_0 {
            cases.add(Quick.only_if((kind, dimension) == (F32, 1)), named("views"), EXACT, move |g| {
                let first = g.corner(stored(g, kind, shape.map(|size| size + 1)), shape);
                op!(g, ggml_concat(first, stored(g, kind, other), dimension as i32))
            });
        }
    }
    cases.add_shapes("pad/zeros", EXACT, |g, shape| op!(g, ggml_pad_ext(g.f32(shape), 2, 3, 1, 0, 0, 1, 0, 0)));
    cases.add_shapes("pad/circular", EXACT, |g, shape| {
        op!(g, ggml_pad_ext_circular(g.f32(shape), 2, 3, 1, 2, 0, 0, 0, 0))
    });
    cases.add_shapes("pad/reflect", EXACT, |g, shape| op!(g, ggml_pad_reflect_1d(g.f32(shape), 5, 9)));
    cases.add_shapes("roll", EXACT, |g, shape| op!(g, ggml_roll(g.f32(shape), 7, -2, 1, 0)));
    for (tier, order) in [(Quick, 19), (Full, 301)] {
        cases.add(tier, format!("diag/{order}"), EXACT, move |g| op!(g, ggml_diag(g.f32([order, 1, 2, 2]))));
        let triangles = [
            ("upper", GGML_TRI_TYPE_UPPER),
            ("upper_diagonal", GGML_TRI_TYPE_UPPER_DIAG),
            ("lower", GGML_TRI_TYPE_LOWER),
            ("lower_diagonal", GGML_TRI_TYPE_LOWER_DIAG),
        ];
        for (label, triangle) in triangles {
            cases.add(tier, format!("tri/{label}/{order}"), EXACT, move |g| {
                op!(g, ggml_tri(g.f32([order, order, 2]), triangle))
            });
        }
    }
}
