//! The graphs of the check. They use only kernels that the build has, so that ggml's log advises nothing on their account.

use super::ggml::{F16, F32, Graph, Tensor, Type};
use crate::kernel_set::WHISPER_TYPES;

/// The quantised types that models most often have, and that ggml makes quickly: name, number and bits for a weight.
const QUANTISED: [(&str, Type, f64); 10] = [
    ("q4_k", 12, 4.5),
    ("q4_0", 2, 4.5),
    ("q5_k", 13, 5.5),
    ("q5_0", 6, 5.5),
    ("q5_1", 7, 6.0),
    ("q8_0", 8, 8.5),
    ("q6_k", 14, 6.5625),
    ("q4_1", 3, 5.0),
    ("q3_k", 11, 3.4375),
    ("q2_k", 10, 2.625),
];

/// That of a model of one to three billion weights.
const WIDTH: i64 = 2048;
/// A prompt is then 2 billion operations on each side.
const PROMPT_TOKENS: i64 = 128;
const PROMPT_MATRICES: usize = 2;
/// A model reads each weight once for a token, so these must outgrow most caches.
const TOKEN_BYTES: f64 = (64 << 20) as f64;

/// More than the kernels for a few columns take, and no multiple of a tile.
const TOKENS: i64 = 37;
const KEYS: i64 = 256;

type Describe = dyn Fn(&mut Graph) -> Vec<Tensor>;

pub struct Work {
    pub name: String,
    pub is_timed: bool,
    /// Returns the results, which are dense f32.
    pub describe: Box<Describe>,
}

/// `op!(g, ggml_add(a, b))` calls a function of ggml that takes a context and returns a tensor.
macro_rules! op {
    ($graph:ident, $function:ident($($argument:expr),+)) => {
        // SAFETY: the tensors are of this context, and ggml only describes the operation.
        unsafe { ($graph.ggml.$function)($graph.context, $($argument),+) }
    };
}

/// The name of the timed weights' type, and the work. The prompt comes before the token.
pub fn for_kernel_set(set: &str) -> (&'static str, Vec<Work>) {
    let set = set.replace("whisper", &format!("{},fattn64", WHISPER_TYPES.join(",")));
    let has = |part: &str, family: &str| set.split(',').any(|item| [part, family, "full"].contains(&item));
    let (weights, kind, bits) = QUANTISED.into_iter().find(|(name, ..)| has(name, "mmq")).unwrap_or(("f16", F16, 16.0));
    let token_matrices = (TOKEN_BYTES * 8.0 / bits) as usize / (WIDTH * WIDTH) as usize;
    let work = |name: &str, is_timed, describe: Box<Describe>| Work { name: name.into(), is_timed, describe };
    let mut all = vec![
        work("norms and gates", false, Box::new(norms_and_gates)),
        work("a convolution", false, Box::new(convolution)),
        work("attention", false, Box::new(attention)),
    ];
    for size in [64, 128, 256].into_iter().filter(|size| has(&format!("fattn{size}"), "fattn")) {
        all.push(work(&format!("flash attention of size {size}"), false, Box::new(move |g| flash_attention(g, size))));
    }
    all.push(work("a prompt's products", true, Box::new(move |g| products(g, kind, PROMPT_MATRICES, PROMPT_TOKENS))));
    all.push(work("a token's products", true, Box::new(move |g| products(g, kind, token_matrices, 1))));
    (weights, all)
}

fn products(g: &mut Graph, kind: Type, matrices: usize, tokens: i64) -> Vec<Tensor> {
    let activations = g.input(F32, [WIDTH, tokens, 1]);
    let product = |_| {
        let weights = g.input(kind, [WIDTH, WIDTH, 1]);
        op!(g, ggml_mul_mat(weights, activations))
    };
    (0..matrices).map(product).collect()
}

fn norms_and_gates(g: &mut Graph) -> Vec<Tensor> {
    let [x, up, scale] = [TOKENS, TOKENS, 1].map(|rows| g.input(F32, [256, rows, 1]));
    let normed = op!(g, ggml_rms_norm(x, 1e-5));
    let scaled = op!(g, ggml_mul(normed, scale));
    let gate = op!(g, ggml_silu(scaled));
    let gated = op!(g, ggml_mul(gate, up));
    vec![op!(g, ggml_add(gated, x))]
}

/// The start of a speech model.
fn convolution(g: &mut Graph) -> Vec<Tensor> {
    let (kernel, sound) = (g.input(F16, [3, 80, 64]), g.input(F32, [100, 80, 1]));
    let convolved = op!(g, ggml_conv_1d(kernel, sound, 1, 1, 1));
    let activated = op!(g, ggml_gelu(convolved));
    vec![op!(g, ggml_norm(activated, 1e-5))]
}

fn attention(g: &mut Graph) -> Vec<Tensor> {
    let (queries, positions) = (g.input(F32, [64, 2, TOKENS]), g.positions(TOKENS));
    let (keys, values) = (g.input(F16, [64, KEYS, 2]), g.input(F16, [KEYS, 64, 2]));
    let rotated = op!(g, ggml_rope(queries, positions, 64, 0));
    let by_head = op!(g, ggml_permute(rotated, 0, 2, 1, 3));
    let scores = op!(g, ggml_mul_mat(keys, by_head));
    let weights = op!(g, ggml_soft_max(scores));
    vec![op!(g, ggml_mul_mat(values, weights))]
}

/// One query and many have kernels of their own.
fn flash_attention(g: &mut Graph, size: i64) -> Vec<Tensor> {
    let [keys, values] = [(); 2].map(|()| g.input(F16, [size, KEYS, 2]));
    let attend = |tokens| {
        let queries = g.input(F32, [size, tokens, 2]);
        op!(g, ggml_flash_attn_ext(queries, keys, values, None, 0.25, 0.0, 0.0))
    };
    [1, TOKENS].map(attend).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_work_follows_the_kernel_set() {
        let chosen = |set| {
            let (weights, all) = for_kernel_set(set);
            (weights, all.iter().filter(|work| work.name.starts_with("flash")).count())
        };
        let sets = ["full", "lean,mmf", "lean,iq4_xs,q6_k,fattn128", "lean,mmq,fattn", "whisper"];
        assert_eq!(sets.map(chosen), [("q4_k", 3), ("f16", 0), ("q6_k", 1), ("q4_k", 3), ("q4_k", 1)]);
    }
}
