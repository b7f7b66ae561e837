//! The Llama architecture as a ggml graph, for one batch of tokens.

use super::config::Config;
use super::devices::{Context, Tensor};
use super::weights::{Layer, Weights};
use ggml_hip_sys::*;

/// One layer's keys and values for every position so far.
pub struct LayerCache {
    /// A row for each position.
    pub keys: Tensor,
    /// A column for each position, because a product runs along rows.
    pub values: Tensor,
}

pub struct Graph<'a> {
    config: &'a Config,
    context: Context,
    pub nodes: *mut ggml_cgraph,
    pub tokens: Tensor,
    pub positions: Tensor,
    /// For each token, what is added to its score for each cached position.
    pub mask: Tensor,
    /// For the token that follows the batch.
    pub logits: Tensor,
}

/// An upper bound on a graph's tensors.
pub fn size(config: &Config) -> usize {
    64 * (config.layers + 1)
}

impl<'a> Graph<'a> {
    /// For `count` tokens, which attend to the first `span` positions of the cache.
    pub fn new(config: &'a Config, weights: &'a Weights, cache: &'a [LayerCache], count: i64, span: i64) -> Graph<'a> {
        let context = Context::with_room_for(size(config));
        let c = context.0;
        // SAFETY: the weights and the cache outlive the graph. These calls only describe work, and check its shapes.
        unsafe {
            let tokens = ggml_new_tensor_1d(c, GGML_TYPE_I32, count);
            let positions = ggml_new_tensor_1d(c, GGML_TYPE_I32, count);
            let mask = ggml_new_tensor_2d(c, GGML_TYPE_F32, span, count);
            for input in [tokens, positions, mask] {
                ggml_set_input(input);
            }
            let nodes = ggml_new_graph_custom(c, size(config), false);
            let mut graph = Graph { config, context, nodes, tokens, positions, mask, logits: std::ptr::null_mut() };

            let mut x = ggml_get_rows(c, weights.embedding, tokens);
            for (layer, cache) in weights.layers.iter().zip(cache) {
                x = ggml_add(c, graph.attention(layer, cache, graph.norm(x, layer.attention_norm)), x);
                x = ggml_add(c, graph.feed_forward(layer, graph.norm(x, layer.feed_forward_norm)), x);
            }
            let last = ggml_view_1d(c, x, config.width, (count - 1) as usize * (*x).nb[1]);
            graph.logits = ggml_mul_mat(c, weights.output, graph.norm(last, weights.output_norm));
            ggml_set_output(graph.logits);
            ggml_build_forward_expand(nodes, graph.logits);
            graph
        }
    }

    fn norm(&self, x: Tensor, scale: Tensor) -> Tensor {
        let c = self.context.0;
        // SAFETY: the tensors outlive the graph, and these calls only describe work.
        unsafe { ggml_mul(c, ggml_rms_norm(c, x, self.config.norm_epsilon), scale) }
    }

    fn feed_forward(&self, layer: &Layer, x: Tensor) -> Tensor {
        let c = self.context.0;
        // SAFETY: the tensors outlive the graph, and these calls only describe work.
        unsafe {
            let gated = ggml_swiglu_split(c, ggml_mul_mat(c, layer.gate, x), ggml_mul_mat(c, layer.up, x));
            ggml_mul_mat(c, layer.down, gated)
        }
    }

    fn attention(&self, layer: &Layer, cache: &LayerCache, x: Tensor) -> Tensor {
        let c = self.context.0;
        let &Config { heads, kv_heads, head_width, .. } = self.config;
        let kv_width = kv_heads * head_width;
        // SAFETY: the tensors outlive the graph, and these calls only describe work.
        unsafe {
            let [span, count, ..] = (*self.mask).ne;
            let query = self.rotate(ggml_mul_mat(c, layer.query, x), heads);
            let key = self.rotate(ggml_mul_mat(c, layer.key, x), kv_heads);
            let value = ggml_mul_mat(c, layer.value, x);

            // Writing a column is writing rows of one number each.
            let value = ggml_permute(c, ggml_reshape_3d(c, value, 1, kv_width, count), 0, 2, 1, 3);
            let values = ggml_reshape_3d(c, cache.values, 1, (*cache.values).ne[0], kv_width);
            let values = ggml_set_rows(c, values, value, self.positions);
            let keys = ggml_set_rows(c, cache.keys, ggml_reshape_2d(c, key, kv_width, count), self.positions);

            // From here on there is one matrix for each head.
            let ([number, key_row, ..], value_row) = ((*keys).nb, (*cache.values).nb[1]);
            let keys = ggml_view_3d(c, keys, head_width, span, kv_heads, key_row, head_width as usize * number, 0);
            let values =
                ggml_view_3d(c, values, span, head_width, kv_heads, value_row, head_width as usize * value_row, 0);
            let scores = ggml_mul_mat(c, keys, ggml_permute(c, query, 0, 2, 1, 3));
            // A GPU would otherwise sum in 16 bits, which is too coarse before an exponential.
            ggml_prec_set_acc(scores, GGML_PREC_F32);
            let shares = ggml_soft_max_ext(c, scores, self.mask, (head_width as f32).sqrt().recip(), 0.0);
            let mixed = ggml_permute(c, ggml_mul_mat(c, values, shares), 0, 2, 1, 3);
            ggml_mul_mat(c, layer.attention_output, ggml_cont_2d(c, mixed, heads * head_width, count))
        }
    }

    /// Splits each row into heads, and rotates them by their position (RoPE).
    fn rotate(&self, x: Tensor, heads: i64) -> Tensor {
        let (c, &Config { head_width, rope_base, .. }) = (self.context.0, self.config);
        // Hugging Face's weights pair each number with the one half a head away, which ggml calls NeoX.
        let (width, mode, no_factors) = (head_width as i32, GGML_ROPE_TYPE_NEOX as i32, std::ptr::null_mut());
        // SAFETY: the tensors outlive the graph, and these calls only describe work.
        unsafe {
            let x = ggml_reshape_3d(c, x, head_width, heads, (*x).ne[1]);
            // The numbers after the base turn off YaRN's scaling.
            ggml_rope_ext(c, x, self.positions, no_factors, width, mode, 0, rope_base, 1.0, 0.0, 1.0, 0.0, 0.0)
        }
    }
}
