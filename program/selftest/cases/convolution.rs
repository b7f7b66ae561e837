//! Convolutions, pooling and resampling.

use super::*;

pub fn all(cases: &mut Cases) {
    for (tier, size @ [width, height, inputs, outputs]) in [(Quick, [9, 7, 2, 3]), (Full, [35, 29, 16, 24])] {
        let image = [width, height, inputs, 2];
        for kind in [F32, F16] {
            let named = |label: &str| format!("{label}/{}/{}", name(kind), sizes(&size));
            let kernel = [3, 2, inputs, outputs];
            cases.add(tier, named("im2col/1d"), EXACT, move |g| {
                let (kernel, signal) = (g.blank(kind, [3, inputs, outputs]), g.f32([width, inputs, 2]));
                op!(g, ggml_im2col(kernel, signal, 2, 0, 1, 0, 1, 0, false, kind))
            });
            cases.add(tier, named("im2col/2d"), EXACT, move |g| {
                op!(g, ggml_im2col(g.blank(kind, kernel), g.f32(image), 2, 1, 1, 0, 1, 2, true, kind))
            });
            cases.add(tier, named("im2col/3d"), EXACT, move |g| {
                let (kernel, volume) = (g.blank(kind, [3, 2, 2, inputs]), g.f32([width, height, 3, inputs]));
                op!(g, ggml_im2col_3d(kernel, volume, inputs, 2, 2, 1, 1, 0, 0, 1, 2, 1, kind))
            });
            cases.add(tier, named("conv_2d"), product(kind, 6 * inputs), move |g| {
                op!(g, ggml_conv_2d_direct(g.factor(kind, kernel), g.f32(image), 2, 1, 1, 0, 1, 2))
            });
            cases.add(tier, named("conv_2d_dw"), product(kind, 9), move |g| {
                op!(g, ggml_conv_2d_dw_direct(g.factor(kind, [3, 3, 1, inputs]), g.f32(image), 1, 2, 1, 1, 1, 1))
            });
            cases.add(tier, named("conv_3d"), product(kind, 12 * inputs), move |g| {
                let (kernel, volume) = (g.factor(kind, [3, 2, 2, inputs * outputs]), g.f32([width, height, 3, inputs]));
                op!(g, ggml_conv_3d_direct(kernel, volume, 2, 1, 1, 1, 0, 0, 1, 2, 1, inputs as i32, 1, outputs as i32))
            });
            cases.add(tier, named("conv_transpose_2d"), product(kind, 6 * inputs), move |g| {
                // The CPU of an older ggml takes only f16 here, so the reference keeps the type.
                let kernel =
                    g.stored(kind, [3, 2, outputs, inputs], move |count, random| values::uneven(kind, count, random));
                op!(g, ggml_conv_transpose_2d_p0(kernel, g.f32([width, height, inputs]), 2))
            });
        }
        let named = |label: &str| format!("{label}/{}", sizes(&size));
        cases.add(tier, named("conv_transpose_1d"), SUMS, move |g| {
            op!(g, ggml_conv_transpose_1d(g.f32([5, outputs, inputs]), g.f32([width, inputs]), 2, 0, 1))
        });
        for kind in FLOATS {
            cases.add(tier, named(&format!("col2im_1d/{}", name(kind))), stored_as(kind, ARITHMETIC), move |g| {
                op!(g, ggml_col2im_1d(g.factor(kind, [4 * outputs, width]), 2, outputs as i32, 1))
            });
        }
        for (label, pool, tolerance) in [("max", GGML_OP_POOL_MAX, EXACT), ("average", GGML_OP_POOL_AVG, ARITHMETIC)] {
            cases.add(tier, named(&format!("pool_1d/{label}")), tolerance, move |g| {
                op!(g, ggml_pool_1d(g.f32(image), pool, 3, 2, 1))
            });
            cases.add(tier, named(&format!("pool_2d/{label}")), tolerance, move |g| {
                op!(g, ggml_pool_2d(g.f32(image), pool, 3, 2, 2, 1, 1.0, 0.0))
            });
        }
        cases.add(tier, named("upscale/nearest"), EXACT, move |g| {
            op!(g, ggml_upscale(g.f32(image), 2, GGML_SCALE_MODE_NEAREST))
        });
        let modes = [
            ("bilinear", GGML_SCALE_MODE_BILINEAR),
            ("bicubic", GGML_SCALE_MODE_BICUBIC),
            ("aligned_corners", GGML_SCALE_MODE_BILINEAR | GGML_SCALE_FLAG_ALIGN_CORNERS),
            ("antialiased", GGML_SCALE_MODE_BILINEAR | GGML_SCALE_FLAG_ANTIALIAS),
        ];
        for (label, mode) in modes.into_iter().filter(|(_, mode)| is_known(*mode)) {
            #[allow(clippy::unnecessary_cast, reason = "enumerations are signed under MSVC")]
            let mode = mode as u32;
            cases.add(tier, named(&format!("upscale/{label}")), SUMS, move |g| {
                op!(g, ggml_interpolate(g.f32(image), width + 4, height - 3, inputs, 2, mode))
            });
        }
    }
}
