//! Whole layers of models, with the operations that whisper.cpp and llama.cpp give them, and random weights.

use fastrand::Rng;
use ggml_hip_sys::wrapper::backend::{Backend, Memory};
use ggml_hip_sys::wrapper::graph::{Graph, Role, Tensor, op};
use ggml_hip_sys::wrapper::types::{self, F16, F32, I32, I64};
use ggml_hip_sys::*;
use serde::{Deserialize, Serialize};
use std::rc::Rc;

const EPSILON: f32 = 1e-5;
/// Larger queries make a token attend to few others, as in a trained model. A mean over all would hide a wrong result.
const QUERY_GAIN: f32 = 2.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Model {
    Whisper,
    Llama,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Layer {
    pub model: Model,
    pub kind: ggml_type,
    pub has_flash_attention: bool,
    pub tokens: i64,
    /// The length of a token, and its length inside the feed-forward block.
    pub width: i64,
    pub hidden: i64,
}

pub fn all(is_quick: bool) -> Vec<Layer> {
    let [whisper, prompt @ [_, width, hidden]] =
        if is_quick { [[24, 64, 128], [24, 256, 256]] } else { [[1500, 1280, 5120], [512, 4096, 14336]] };
    let llama = |kind| [prompt, [1, width, hidden]].map(|sizes| (Model::Llama, kind, sizes));
    let layers = [(Model::Whisper, F16, whisper)].into_iter().chain(llama(F16)).chain(llama(GGML_TYPE_Q4_K));
    let both_ways = |(model, kind, [tokens, width, hidden]): (_, _, [i64; 3])| {
        [false, true].map(|has_flash_attention| Layer { model, kind, has_flash_attention, tokens, width, hidden })
    };
    // The quick ones run in every kernel set.
    layers.flat_map(both_ways).filter(|layer| !(is_quick && layer.has_flash_attention)).collect()
}

impl Layer {
    pub fn name(&self) -> String {
        let model = match self.model {
            Model::Whisper => "whisper",
            Model::Llama => "llama",
        };
        format!("{model}/{}/{}", self.tokens, if self.has_flash_attention { "flash" } else { "plain" })
    }

    /// How many layers the graph has. In Q4_K_M, half of a model's layers have two of their matrices in q6_K.
    pub fn depth(&self) -> usize {
        if self.kind == GGML_TYPE_Q4_K { 2 } else { 1 }
    }

    /// Its last output is the result.
    pub fn graph(&self) -> Graph {
        let g = Graph::new(Role::Tested);
        let input = g.f32([self.width, self.tokens]);
        g.output([self.kind, GGML_TYPE_Q6_K][..self.depth()].iter().fold(input, |x, &finer| match self.model {
            Model::Whisper => self.whisper(&g, x),
            Model::Llama => self.llama(&g, x, finer),
        }));
        g
    }

    /// Runs the graph once, on the same inputs every time, and returns its memory and its result.
    pub fn compute(&self, backend: &Rc<Backend>) -> Result<(Memory, Vec<f32>), String> {
        let memory = backend.allocate_as_a_model(self.graph())?;
        let mut random = Rng::with_seed(0);
        for (input, contents) in memory.graph().inputs().iter() {
            memory.write(memory.elements(*input).start, &contents(&mut random.fork()));
        }
        // SAFETY: the views and the places in the cache lie inside their tensors.
        unsafe { memory.compute(1) }?;
        let result = memory.graph().outputs().pop().expect("a layer has a result");
        let values = types::decode(F32, &memory.read(memory.elements(result)));
        Ok((memory, values))
    }

    /// The multiplications in one layer's products, those of attention included, and the bytes of its matrices.
    pub fn work(&self) -> (f64, usize) {
        let g = Layer { has_flash_attention: false, ..*self }.graph();
        let (mut multiplications, mut bytes) = (0, 0);
        for product in g.nodes().into_iter().filter(|&node| g.fields(node).op == GGML_OP_MUL_MAT) {
            let left = g.operands(product)[0];
            multiplications += g.fields(product).ne.iter().product::<i64>() * g.fields(left).ne[0];
            bytes += if g.fields(left).op == GGML_OP_NONE { g.size(left) } else { 0 };
        }
        (multiplications as f64 / self.depth() as f64, bytes / self.depth())
    }

    fn whisper(&self, g: &Graph, input: Tensor) -> Tensor {
        const HEAD: i64 = 64;
        let Layer { kind, tokens, width, hidden, .. } = *self;
        let with_bias = |x| op!(g, ggml_add(x, g.between(F32, [g.fields(x).ne[0]], -0.1..0.1)));
        let norm = |x| with_bias(weighted(g, op!(g, ggml_norm(x, EPSILON))));
        let heads = |x| op!(g, ggml_reshape_3d(x, HEAD, width / HEAD, tokens));

        let x = norm(input);
        let query = heads(with_bias(project(g, x, kind, width, QUERY_GAIN)));
        let (key, value) = (project(g, x, kind, width, 1.0), with_bias(project(g, x, kind, width, 1.0)));
        let [keys, values] = if self.has_flash_attention {
            [key, value].map(|rows| {
                let padded = g.blank(F16, [HEAD, width / HEAD, (tokens as u64).next_multiple_of(256) as i64]);
                g.output(op!(g, ggml_cpy(rows, op!(g, ggml_view_1d(padded, width * tokens, 0)))));
                g.swap_middle(padded)
            })
        } else {
            let transposed = op!(g, ggml_permute(heads(value), 1, 2, 0, 3));
            [g.swap_middle(op!(g, ggml_cast(heads(key), F16))), op!(g, ggml_cast(transposed, F16))]
        };
        let attended = self.attend(g, [query, keys, values], None, GGML_PREC_DEFAULT);
        let middle = op!(g, ggml_add(with_bias(project(g, attended, kind, width, 1.0)), input));

        let x = op!(g, ggml_gelu(with_bias(project(g, norm(middle), kind, hidden, 1.0))));
        op!(g, ggml_add(with_bias(project(g, x, kind, width, 1.0)), middle))
    }

    /// The tokens are the last in the cache: a prompt fills it, and a single token attends to all of it.
    fn llama(&self, g: &Graph, input: Tensor, finer: ggml_type) -> Tensor {
        const HEAD: i64 = 128;
        let Layer { kind, tokens, width, hidden, .. } = *self;
        let (cells, key_width) = (512, HEAD.max(width / 4));
        let first = cells - tokens;
        let positions = |kind| g.generated(kind, [tokens], move |token, _| (first + token) as f32);
        let norm = |x| weighted(g, op!(g, ggml_rms_norm(x, EPSILON)));
        let rotate = |x| {
            let heads = op!(g, ggml_reshape_3d(x, HEAD, g.fields(x).ne[0] / HEAD, tokens));
            op!(g, ggml_rope_ext(heads, positions(I32), None, HEAD as i32, 0, 8192, 5e5, 1.0, 0.0, 1.0, 32.0, 1.0))
        };
        let store = |rows| {
            let cache = g.between(F16, [key_width, cells], -1.0..1.0);
            let rows = op!(g, ggml_view_2d(rows, key_width, tokens, key_width as usize * size_of::<f32>(), 0));
            g.output(op!(g, ggml_set_rows(cache, rows, positions(I64))));
            g.swap_middle(op!(g, ggml_reshape_3d(cache, HEAD, key_width / HEAD, cells)))
        };
        let store_transposed = |rows| {
            let (cache, count) = (g.between(F16, [1, key_width * cells], -1.0..1.0), key_width * tokens);
            let places =
                g.generated(I64, [count], move |it, _| (it % key_width * cells + first + it / key_width) as f32);
            g.output(op!(g, ggml_set_rows(cache, op!(g, ggml_reshape_2d(rows, 1, count)), places)));
            op!(g, ggml_reshape_3d(cache, cells, HEAD, key_width / HEAD))
        };
        let mask_kind = if self.has_flash_attention { F16 } else { F32 };
        // Older trees want the mask's rows padded.
        let mask = g.generated(mask_kind, [cells, (tokens as u64).next_multiple_of(64) as i64], move |index, _| {
            if index % cells <= first + index / cells { 0.0 } else { f32::NEG_INFINITY }
        });

        let x = norm(input);
        let query = rotate(project(g, x, kind, width, QUERY_GAIN));
        let value = project(g, x, finer, key_width, 1.0);
        let values = if self.has_flash_attention { store(value) } else { store_transposed(value) };
        let keys = store(rotate(project(g, x, kind, key_width, 1.0)));
        let attended = self.attend(g, [query, keys, values], Some(mask), GGML_PREC_F32);
        let middle = op!(g, ggml_add(project(g, attended, kind, width, 1.0), input));

        let x = norm(middle);
        let x = op!(g, ggml_swiglu_split(project(g, x, kind, hidden, 1.0), project(g, x, kind, hidden, 1.0)));
        op!(g, ggml_add(project(g, x, finer, width, 1.0), middle))
    }

    /// Without flash attention, the values come transposed.
    fn attend(&self, g: &Graph, [query, keys, values]: [Tensor; 3], mask: Option<Tensor>, sums: ggml_prec) -> Tensor {
        let (query, scale) = (g.swap_middle(query), (g.fields(query).ne[0] as f32).sqrt().recip());
        if self.has_flash_attention {
            let heads = op!(g, ggml_flash_attn_ext(query, keys, values, mask, scale, 0.0, 0.0));
            // SAFETY: it sets a parameter of a live tensor of this operation.
            unsafe { ggml_flash_attn_ext_set_prec(g.pointer(heads), sums) };
            return op!(g, ggml_reshape_2d(heads, self.width, self.tokens));
        }
        let scores = op!(g, ggml_mul_mat(keys, query));
        // SAFETY: it sets a parameter of a live tensor of this operation.
        unsafe { ggml_mul_mat_set_prec(g.pointer(scores), sums) };
        let heads = op!(g, ggml_mul_mat(values, op!(g, ggml_soft_max_ext(scores, mask, scale, 0.0))));
        op!(g, ggml_cont_2d(g.swap_middle(heads), self.width, self.tokens))
    }
}

/// Multiplies by new weights, whose size is such that the result is `gain` times as large as `x`.
fn project(g: &Graph, x: Tensor, kind: ggml_type, rows: i64, gain: f32) -> Tensor {
    let length = g.fields(x).ne[0];
    let limit = gain * (3.0 / length as f32).sqrt();
    op!(g, ggml_mul_mat(g.between(kind, [length, rows], -limit..limit), x))
}

fn weighted(g: &Graph, normed: Tensor) -> Tensor {
    op!(g, ggml_mul(normed, g.between(F32, [g.fields(normed).ne[0]], 0.5..1.5)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tolerance;

    #[test]
    fn the_layers_have_the_weights_of_their_models() {
        let bytes: Vec<usize> = all(false).iter().step_by(2).map(|layer| layer.work().1).collect();
        // Llama 3 8B has 218,103,808 weights in a layer's matrices, and 62,914,560 of them in `v` and `down`.
        let (whisper, f16) = (12 * 1280 * 1280 * 2, 218_103_808 * 2);
        let q4_k_m = (218_103_808 * 144 + 62_914_560 / 2 * (210 - 144)) / 256;
        assert_eq!(bytes, [whisper, f16, f16, q4_k_m, q4_k_m]);
    }

    /// Both sides of the benchmark's own check have the same graph, so it cannot show a wrong view or index.
    #[test]
    fn both_kinds_of_attention_give_the_same_result() {
        // Whisper has no mask for its padding, and the two layouts of Llama's cache start with different contents.
        for (model, tokens) in [(Model::Whisper, 256), (Model::Llama, 512)] {
            let [plain, flash] = [false, true].map(|has_flash_attention| {
                let layer = Layer { model, kind: F16, has_flash_attention, tokens, width: 256, hidden: 64 };
                layer.compute(&Backend::cpu(1)).unwrap().1
            });
            assert_eq!(tolerance::compare(&plain, &flash, tolerance::ANY_FLOAT).wrong, 0);
        }
    }
}
