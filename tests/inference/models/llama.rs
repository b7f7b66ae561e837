//! HuggingFaceTB/SmolLM2-135M-Instruct as a GGUF, with its own bf16 weights.

use super::{by_number, download, download_json, renamed};
use ggml_hip_sys::{
    GGML_TYPE_BF16, GGML_TYPE_F32, GGUF_TYPE_ARRAY, GGUF_TYPE_FLOAT32, GGUF_TYPE_INT32, GGUF_TYPE_STRING,
    GGUF_TYPE_UINT32,
};
use safetensors::SafeTensors;
use serde_json::{Value, json};

const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const ALIGNMENT: usize = 32;

const NAMES: &[(&str, &str)] = &[
    ("model.embed_tokens", "token_embd"),
    ("model.norm", "output_norm"),
    ("model.layers", "blk"),
    ("input_layernorm", "attn_norm"),
    ("post_attention_layernorm", "ffn_norm"),
    ("self_attn.o", "attn_output"),
    ("self_attn.", "attn_"),
    ("mlp.", "ffn_"),
    ("_proj", ""),
];

fn size(number: usize) -> Vec<u8> {
    (number as u64).to_le_bytes().into()
}

fn text(text: &str) -> Vec<u8> {
    [size(text.len()), text.into()].concat()
}

/// The bytes of its type, and those of the value. Lists of whole numbers are signed, as llama.cpp wants them.
fn encode(value: &Value, is_in_list: bool) -> [Vec<u8>; 2] {
    let (kind, bytes) = match value {
        Value::String(string) => (GGUF_TYPE_STRING, text(string)),
        Value::Array(items) => {
            let contents = items.iter().flat_map(|item| encode(item, true)[1].clone()).collect();
            (GGUF_TYPE_ARRAY, [encode(&items[0], true)[0].clone(), size(items.len()), contents].concat())
        }
        _ => match value.as_u64() {
            Some(whole) => {
                (if is_in_list { GGUF_TYPE_INT32 } else { GGUF_TYPE_UINT32 }, (whole as u32).to_le_bytes().into())
            }
            None => (GGUF_TYPE_FLOAT32, (value.as_f64().unwrap() as f32).to_le_bytes().into()),
        },
    };
    [kind.to_le_bytes().into(), bytes]
}

fn metadata(config: &Value) -> Value {
    let tokenizer = download_json(MODEL, "tokenizer.json");
    let (tokens, special) = (by_number(&tokenizer["model"]["vocab"]), tokenizer["added_tokens"].as_array().unwrap());
    // These are llama.cpp's numbers for a control token and a normal one.
    let types = tokens.iter().map(|token| if special.iter().any(|added| added["content"] == *token) { 3 } else { 1 });
    json!({
        "general.architecture": "llama",
        "llama.block_count": config["num_hidden_layers"],
        "llama.context_length": config["max_position_embeddings"],
        "llama.embedding_length": config["hidden_size"],
        "llama.feed_forward_length": config["intermediate_size"],
        "llama.attention.head_count": config["num_attention_heads"],
        "llama.attention.head_count_kv": config["num_key_value_heads"],
        "llama.attention.layer_norm_rms_epsilon": config["rms_norm_eps"],
        "llama.rope.freq_base": config["rope_theta"].as_f64(),
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "smollm",
        "tokenizer.ggml.token_type": Vec::from_iter(types),
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.merges": tokenizer["model"]["merges"],
        "tokenizer.ggml.bos_token_id": config["bos_token_id"],
        "tokenizer.ggml.eos_token_id": config["eos_token_id"],
        "tokenizer.chat_template": download_json(MODEL, "tokenizer_config.json")["chat_template"],
    })
}

/// The publisher's rotation pairs a head's two halves, and llama.cpp's pairs neighbours.
fn interleaved(data: &[u8], row_size: usize, head_size: usize) -> Vec<u8> {
    let heads = data.chunks(row_size * head_size).map(|head| head.split_at(head.len() / 2));
    let pairs = heads.flat_map(|(first, second)| first.chunks(row_size).zip(second.chunks(row_size)));
    pairs.flat_map(|(one, other)| [one, other].concat()).collect()
}

pub fn convert() -> Vec<u8> {
    let (config, weights) = (download_json(MODEL, "config.json"), download(MODEL, "model.safetensors"));
    let (metadata, tensors) = (metadata(&config), SafeTensors::deserialize(&weights).unwrap());
    let head_size = config["hidden_size"].as_u64().unwrap() / config["num_attention_heads"].as_u64().unwrap();
    let metadata = metadata.as_object().unwrap();
    let mut file = [b"GGUF\x03\0\0\0".into(), size(tensors.len()), size(metadata.len())].concat();
    metadata.iter().for_each(|(key, value)| file.extend([text(key), encode(value, false).concat()].concat()));

    let mut data = Vec::new();
    for (name, tensor) in tensors.iter() {
        let (name, shape) = (renamed(name, NAMES), tensor.shape());
        let (kind, bytes) = match shape {
            [_] => (GGML_TYPE_F32, tensor.data().chunks(2).flat_map(|high| [0, 0, high[0], high[1]]).collect()),
            [_, columns] if name.contains("attn_q") || name.contains("attn_k") => {
                (GGML_TYPE_BF16, interleaved(tensor.data(), columns * 2, head_size as usize))
            }
            _ => (GGML_TYPE_BF16, tensor.data().to_vec()),
        };
        let sizes = shape.iter().rev().flat_map(|length| size(*length)).collect();
        file.extend(
            [
                text(&name),
                (shape.len() as u32).to_le_bytes().into(),
                sizes,
                kind.to_le_bytes().into(),
                size(data.len()),
            ]
            .concat(),
        );
        data.extend(bytes);
        data.resize(data.len().next_multiple_of(ALIGNMENT), 0);
    }
    file.resize(file.len().next_multiple_of(ALIGNMENT), 0);
    [file, data].concat()
}
