//! Rotary position embeddings.

use super::*;

#[derive(Clone, Copy, PartialEq)]
enum Variant {
    Plain,
    /// YaRN with frequency factors, on a view, and on only a part of each head.
    Yarn,
    Backward,
}

pub fn all(cases: &mut Cases) {
    let modes = [
        ("normal", GGML_ROPE_TYPE_NORMAL),
        ("neox", GGML_ROPE_TYPE_NEOX),
        ("mrope", GGML_ROPE_TYPE_MROPE),
        ("imrope", GGML_ROPE_TYPE_IMROPE),
        ("vision", GGML_ROPE_TYPE_VISION),
    ];
    for (mode_name, mode) in modes.into_iter().filter(|(_, mode)| is_known(*mode)) {
        for (label, variant) in [("plain", Variant::Plain), ("yarn", Variant::Yarn), ("backward", Variant::Backward)] {
            for kind in [F32, F16] {
                for (tier, shape) in [(Quick, [80, 2, 3]), (Full, [128, 8, 67])] {
                    let tier = tier.only_if((kind == F16) == (variant == Variant::Yarn));
                    let name = format!("{mode_name}/{label}/{}/{}", name(kind), sizes(&shape));
                    cases.add(tier, name, stored_as(kind, ANGLES), move |g| rotate(g, kind, shape, mode, variant));
                }
            }
        }
    }
}

fn rotate(g: &Graph, kind: ggml_type, [width, heads, tokens]: [i64; 3], mode: u32, variant: Variant) -> Tensor {
    let is_yarn = variant == Variant::Yarn;
    let whole = g.between(kind, [if is_yarn { width + 16 } else { width }, heads, tokens], -1.0..1.0);
    let x = g.pointer(g.corner(whole, [width, heads, tokens, 1]));
    let rotated = if is_yarn || mode == GGML_ROPE_TYPE_VISION { width as i32 / 2 } else { width as i32 };
    let factors = if is_yarn { g.pointer(g.between(F32, [width / 2], 1.0..2.0)) } else { ptr::null_mut() };
    let (scale, mix, gain) = if is_yarn { (0.25, 0.75, 1.1) } else { (1.0, 0.0, 1.0) };
    let has_sections = mode & GGML_ROPE_TYPE_MROPE != 0;
    let positions = g.pointer(g.indices(I32, [if has_sections { 4 * tokens } else { tokens }], 256));
    let mut sections = match mode {
        GGML_ROPE_TYPE_VISION => [rotated / 2, rotated / 2, 0, 0],
        _ => [rotated / 2 - 2 * (rotated / 8), rotated / 8, rotated / 8, 0],
    };
    let function = if variant == Variant::Backward { ggml_rope_multi_back } else { ggml_rope_multi };
    let (c, sections, mode) = (g.context(), sections.as_mut_ptr(), mode as i32);
    // SAFETY: the tensors are of this graph, the factors may be null, and ggml copies the four sections.
    unsafe {
        g.adopt(function(c, x, positions, factors, rotated, sections, mode, 512, 1e4, scale, mix, gain, 32.0, 1.0))
    }
}

/// RoPE with the defaults that most models use, which is the form that the backend fuses.
pub fn plain(g: &Graph, x: Tensor, mode: u32) -> Tensor {
    let [width, _, tokens, _] = g.fields(x).ne;
    op!(g, ggml_rope(x, g.indices(I32, [tokens], 256), width as i32, mode as i32))
}
