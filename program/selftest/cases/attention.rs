//! Flash attention, and the indexer of sparse attention.

use super::*;

#[derive(Clone, Copy)]
struct Attention {
    /// The types of keys and values.
    kinds: [ggml_type; 2],
    /// The lengths of a key and of a value.
    widths: [i64; 2],
    queries: i64,
    keys: i64,
    /// How many heads the queries have, and how many the cache.
    heads: [i64; 2],
    sequences: i64,
    extra: Extra,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Extra {
    Causal,
    Unmasked,
    Alibi,
    Softcap,
    Sinks,
    /// Latent attention whose values are not part of its keys.
    OwnValues,
    /// Queries whose strides are no multiple of 16 bytes, which a matrix unit cannot take.
    Unaligned,
}

const SMALLEST: Attention = Attention {
    kinds: [F16; 2],
    widths: [64; 2],
    queries: 1,
    keys: 256,
    heads: [1, 1],
    sequences: 1,
    extra: Extra::Causal,
};

/// Queries and heads that reach the vector kernel, the tile kernel and, with a matrix unit, its kernel.
const KERNELS: [(i64, [i64; 2]); 3] = [(1, [1, 1]), (3, [1, 1]), (7, [2, 1])];

/// Keys of this length belong to latent attention, whose values are the start of the keys in every model.
const LATENT_WIDTH: i64 = 576;

pub fn all(cases: &mut Cases) {
    for (queries, heads) in KERNELS {
        let base = Attention { queries, heads, ..SMALLEST };
        add(cases, Quick, base);
        add(cases, Quick, Attention { widths: [128; 2], ..base });
        for extra in [Extra::Unmasked, Extra::Alibi, Extra::Softcap, Extra::Sinks] {
            let tier = Quick.only_if(extra == Extra::Sinks);
            add(cases, tier, Attention { extra, widths: [128; 2], heads: heads.map(|count| count * 2), ..base });
        }
        for kind in [BF16, GGML_TYPE_Q8_0, GGML_TYPE_Q4_0, F32, GGML_TYPE_Q4_1, GGML_TYPE_Q5_0, GGML_TYPE_Q5_1] {
            let is_usual = [BF16, GGML_TYPE_Q8_0, GGML_TYPE_Q4_0].contains(&kind);
            add(cases, Quick.only_if(is_usual && queries == 1), Attention { kinds: [kind; 2], ..base });
            for width in [128, 256] {
                add(cases, Full, Attention { kinds: [kind; 2], widths: [width; 2], keys: 512, ..base });
            }
        }
        add(cases, Full, Attention { kinds: [GGML_TYPE_Q8_0, GGML_TYPE_Q4_0], widths: [128; 2], ..base });
        add(cases, Full, Attention { sequences: 3, ..base });
    }
    add(cases, Quick, Attention { widths: [40; 2], queries: 3, keys: 37, ..SMALLEST });
    for width in [40, 64, 72, 80, 96, 112, 128, 256] {
        for (queries, keys, heads) in [
            (1, 1024, [4, 4]),
            (2, 512, [8, 1]),
            (9, 512, [8, 2]),
            (35, 256, [4, 2]),
            (67, 512, [8, 1]),
            (35, 113, [3, 1]),
        ] {
            add(cases, Full, Attention { widths: [width; 2], queries, keys, heads, ..SMALLEST });
        }
    }
    // These widths exist only for the grouping of the models that have them.
    for (widths, group) in [([192, 128], 8), ([320, 256], 32), ([512, 512], 4), ([LATENT_WIDTH, 512], 16)] {
        for queries in [1, 19] {
            add(cases, Full, Attention { widths, queries, heads: [group, 1], ..SMALLEST });
        }
    }
    add(cases, Quick, Attention { extra: Extra::Unaligned, queries: 9, heads: [4, 1], ..SMALLEST });
    // From 1,024 queries on, ggml first looks for blocks that the mask hides whole.
    add(cases, Full, Attention { queries: 1024, keys: 1024, heads: [2, 1], ..SMALLEST });
    add(cases, Full, Attention { widths: [128; 2], keys: 8192, heads: [8, 2], ..SMALLEST });

    for kind in [F16, F32, BF16, GGML_TYPE_Q8_0, GGML_TYPE_Q4_0] {
        for (tier, heads, queries, keys) in
            [(Quick.only_if(kind == F16), 4, 2, 19), (Full, 32, 5, 256), (Full, 64, 9, 301)]
        {
            // With a matrix unit, keys and queries of any type are multiplied as f16.
            let tolerance = product(F16, 128);
            let name = format!("lightning_indexer/{}/{heads}x{queries}x{keys}", name(kind));
            cases.add(tier, name, tolerance, move |g| {
                let (query, key) = (g.f32([128, heads, queries]), g.factor(kind, [128, 1, keys]));
                let (weights, mask) = (g.f32([heads, queries]), causal_mask(g, F16, keys, queries, 1));
                op!(g, ggml_lightning_indexer(query, key, weights, mask))
            });
        }
    }
}

/// Shapes that ggml has got wrong, or has offered without a kernel.
pub fn faults(cases: &mut Cases) {
    // With a 780M's 12 compute units, a block of these goes on to a second tile.
    for (queries, heads) in [(40, [8, 1]), (33, [16, 2]), (64, [8, 1])] {
        add(cases, Full, Attention { widths: [192, 128], queries, heads, ..SMALLEST });
    }
    add(cases, Full, Attention { widths: [LATENT_WIDTH, 512], queries: 3, heads: [2, 1], ..SMALLEST });
    add(cases, Full, Attention { widths: [512; 2], queries: 3, heads: [3, 1], ..SMALLEST });
    let (widths, extra) = ([LATENT_WIDTH, 512], Extra::OwnValues);
    add(cases, Full, Attention { widths, extra, queries: 19, heads: [16, 1], ..SMALLEST });
    add(cases, Quick, Attention { extra: Extra::Softcap, ..SMALLEST });
}

/// Each query sees the keys up to its own, and those with a random bias.
pub fn causal_mask(g: &Graph, kind: ggml_type, keys: i64, queries: i64, sequences: i64) -> Tensor {
    g.generated(kind, [keys, queries, 1, sequences], move |index, random| {
        if index % keys <= keys - queries + index / keys % queries { random } else { f32::NEG_INFINITY }
    })
}

fn add(cases: &mut Cases, tier: Tier, attention: Attention) {
    let Attention { kinds, widths, queries, keys, heads, sequences, extra } = attention;
    let name = format!(
        "flash_attn/{}/{}_{}/d{}_{}/q{queries}_kv{keys}_h{}_{}_s{sequences}",
        format!("{extra:?}").to_lowercase(),
        name(kinds[0]),
        name(kinds[1]),
        widths[0],
        widths[1],
        heads[0],
        heads[1]
    );
    // Whatever the cache's type, the weighted values may be summed in f16.
    let tolerance = product(kinds[0], keys).max(product(F16, keys));
    cases.add(tier, name, tolerance, move |g| {
        // The layouts are a model's: heads lie closer together than tokens.
        let stored = |gap: i64| g.between(F32, [widths[0] + gap, heads[0], queries, sequences], -4.0..4.0);
        let query = g.swap_middle(match extra {
            Extra::Unaligned => g.corner(stored(2), [widths[0], heads[0], queries, sequences]),
            _ => stored(0),
        });
        let cache = |it: usize| g.swap_middle(g.factor(kinds[it], [widths[it], heads[1], keys, sequences]));
        let key = cache(0);
        let is_latent = widths[0] == LATENT_WIDTH && extra != Extra::OwnValues;
        let value = if is_latent { g.corner(key, [widths[1], keys, heads[1], sequences]) } else { cache(1) };
        let mask = (extra != Extra::Unmasked).then(|| causal_mask(g, F16, keys, queries, sequences));
        let mask = mask.map_or(ptr::null_mut(), |mask| g.pointer(mask));
        let [query, key, value] = [query, key, value].map(|tensor| g.pointer(tensor));
        let scale = (widths[0] as f32).sqrt().recip();
        let bias = if extra == Extra::Alibi { 8.0 } else { 0.0 };
        let cap = if extra == Extra::Softcap { 2.0 } else { 0.0 };
        // SAFETY: the tensors are of this graph, and ggml takes a null mask for none.
        let result = unsafe { g.adopt(ggml_flash_attn_ext(g.context(), query, key, value, mask, scale, bias, cap)) };
        if extra == Extra::Sinks {
            let sinks = g.between(F32, [heads[0]], 4.0..7.0);
            // SAFETY: both tensors are of this graph.
            unsafe { ggml_flash_attn_ext_add_sinks(g.pointer(result), g.pointer(sinks)) };
        }
        result
    });
}
