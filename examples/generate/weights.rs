//! Reads the weights from a safetensors file, converts them, and puts them on their devices.

use super::Result;
use super::config::Config;
use super::devices::{Devices, Store, Tensor};
use ggml_hip_sys::*;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use std::path::Path;

/// What the matrices are converted to.
#[derive(Clone, Copy)]
pub struct Format {
    pub name: &'static str,
    /// A row must be whole blocks, so a matrix takes the first type that fits it. K-quants have blocks of 256
    /// values, and most of SmolLM2's rows have 576.
    types: &'static [ggml_type],
}

pub const FORMATS: [Format; 7] = [
    Format { name: "f32", types: &[GGML_TYPE_F32] },
    Format { name: "f16", types: &[GGML_TYPE_F16] },
    Format { name: "q8_0", types: &[GGML_TYPE_Q8_0] },
    Format { name: "q6_k", types: &[GGML_TYPE_Q6_K, GGML_TYPE_Q8_0] },
    Format { name: "q5_0", types: &[GGML_TYPE_Q5_0] },
    Format { name: "q4_k", types: &[GGML_TYPE_Q4_K, GGML_TYPE_Q5_0] },
    Format { name: "q4_0", types: &[GGML_TYPE_Q4_0] },
];

impl Format {
    pub fn named(name: &str) -> Option<Format> {
        FORMATS.into_iter().find(|format| format.name == name)
    }

    fn type_for(self, shape: &[i64], is_vocabulary: bool) -> ggml_type {
        // SAFETY: these only look up a valid type.
        unsafe {
            // Errors in the output matrix go straight into the logits, so it keeps 8 bits.
            let types = if is_vocabulary && ggml_is_quantized(self.types[0]) { &[GGML_TYPE_Q8_0] } else { self.types };
            let fitting = types.iter().copied().find(|kind| shape[0] % ggml_blck_size(*kind) == 0);
            if shape.len() == 1 { GGML_TYPE_F32 } else { fitting.unwrap_or(GGML_TYPE_F16) }
        }
    }
}

pub struct Layer {
    pub attention_norm: Tensor,
    pub query: Tensor,
    pub key: Tensor,
    pub value: Tensor,
    pub attention_output: Tensor,
    pub feed_forward_norm: Tensor,
    pub gate: Tensor,
    pub up: Tensor,
    pub down: Tensor,
}

pub struct Weights<'a> {
    pub embedding: Tensor,
    pub layers: Vec<Layer>,
    pub output_norm: Tensor,
    pub output: Tensor,
    pub is_f32: bool,
    store: Store<'a>,
}

impl<'a> Weights<'a> {
    pub fn load(folder: &Path, config: &Config, format: Format, devices: &'a Devices) -> Result<Weights<'a>> {
        let path = folder.join("model.safetensors");
        let unreadable =
            |cause: String| format!("cannot read {}: {cause}. Delete it and fetch it again", path.display());
        // SAFETY: nothing may change the file while it loads. Downloads replace files, and never write into them.
        let bytes = std::fs::File::open(&path).and_then(|file| unsafe { memmap2::Mmap::map(&file) });
        let bytes = bytes.map_err(|cause| unreadable(cause.to_string()))?;
        let file = SafeTensors::deserialize(&bytes).map_err(|cause| unreadable(cause.to_string()))?;

        let mut store = Store::new(devices, file.len());
        let mut sources = Vec::new();
        let mut declare = |layer: usize, name: &str, shape: &[i64]| -> Result<Tensor> {
            let source = find(&file, name, shape).map_err(|cause| format!("cannot use {}: {cause}", path.display()))?;
            let tensor = store.declare(layer, format.type_for(shape, !name.contains(".layers.")), shape);
            sources.push((tensor, source));
            Ok(tensor)
        };
        let &Config { width, feed_forward_width, vocabulary, .. } = config;
        let (query_width, kv_width) = (config.heads * config.head_width, config.kv_heads * config.head_width);
        let mut layers = Vec::new();
        for layer in 0..config.layers {
            let mut part = |name, shape: &[i64]| declare(layer, &format!("model.layers.{layer}.{name}.weight"), shape);
            layers.push(Layer {
                attention_norm: part("input_layernorm", &[width])?,
                query: part("self_attn.q_proj", &[width, query_width])?,
                key: part("self_attn.k_proj", &[width, kv_width])?,
                value: part("self_attn.v_proj", &[width, kv_width])?,
                attention_output: part("self_attn.o_proj", &[query_width, width])?,
                feed_forward_norm: part("post_attention_layernorm", &[width])?,
                gate: part("mlp.gate_proj", &[width, feed_forward_width])?,
                up: part("mlp.up_proj", &[width, feed_forward_width])?,
                down: part("mlp.down_proj", &[feed_forward_width, width])?,
            });
        }
        // These go with the last layer, so they are on the GPU only if the whole model is.
        let last = config.layers - 1;
        let embedding = declare(last, "model.embed_tokens.weight", &[width, vocabulary])?;
        let output_norm = declare(last, "model.norm.weight", &[width])?;
        let output =
            if config.tied_output { embedding } else { declare(last, "lm_head.weight", &[width, vocabulary])? };

        store.allocate()?;
        for buffer in &store.buffers {
            // SAFETY: the buffer is alive. The scheduler runs an operation where its weights are.
            unsafe { ggml_backend_buffer_set_usage(*buffer, GGML_BACKEND_BUFFER_USAGE_WEIGHTS) };
        }
        for (tensor, source) in sources {
            // SAFETY: the tensor now has memory, and `find` checked the source against its shape.
            unsafe { fill(tensor, &source) };
        }
        Ok(Weights { embedding, layers, output_norm, output, is_f32: format.types == [GGML_TYPE_F32], store })
    }

    pub fn bytes(&self) -> usize {
        // SAFETY: the buffers are alive.
        self.store.buffers.iter().map(|buffer| unsafe { ggml_backend_buffer_get_size(*buffer) }).sum()
    }
}

fn find<'a>(file: &SafeTensors<'a>, name: &str, shape: &[i64]) -> Result<TensorView<'a>> {
    let fix = "Take config.json and the weights from the same model";
    let source = file.tensor(name).map_err(|_| format!("it has no {name}. {fix}"))?;
    // PyTorch lists the length of a row last.
    let expected: Vec<usize> = shape.iter().rev().map(|length| *length as usize).collect();
    if source.shape() != expected {
        return Err(format!("{name} has the shape {:?}, not {expected:?}. {fix}", source.shape()).into());
    }
    if ![Dtype::BF16, Dtype::F16, Dtype::F32].contains(&source.dtype()) {
        return Err(format!("{name} is {}. Choose a model in BF16, F16 or F32", source.dtype()).into());
    }
    Ok(source)
}

/// # Safety
/// The tensor must have memory, and the source's shape.
unsafe fn fill(tensor: Tensor, source: &TensorView) {
    let count: usize = source.shape().iter().product();
    // The numbers are copied, because the file need not align them.
    let stored: Vec<f32> = bytemuck::pod_collect_to_vec(source.data());
    // SAFETY: `stored` holds the source's numbers, `values` has room for them, and `converted` for the tensor.
    unsafe {
        let mut values = vec![0f32; count];
        match source.dtype() {
            Dtype::BF16 => ggml_bf16_to_fp32_row(stored.as_ptr().cast(), values.as_mut_ptr(), count as i64),
            Dtype::F16 => ggml_fp16_to_fp32_row(stored.as_ptr().cast(), values.as_mut_ptr(), count as i64),
            _ => values = stored,
        }
        let (kind, [row_length, rows, ..], bytes) = ((*tensor).type_, (*tensor).ne, ggml_nbytes(tensor));
        let mut converted = vec![0u32; bytes.div_ceil(4)];
        let no_importance = std::ptr::null();
        ggml_quantize_chunk(kind, values.as_ptr(), converted.as_mut_ptr().cast(), 0, rows, row_length, no_importance);
        ggml_backend_tensor_set(tensor, converted.as_ptr().cast(), 0, bytes);
    }
}
