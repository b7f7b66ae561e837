//! openai/whisper-tiny in whisper.cpp's format, with f16 weights.

use super::{by_number, download, download_json, renamed};
use safetensors::SafeTensors;

const MODEL: &str = "openai/whisper-tiny";

const NAMES: &[(&str, &str)] = &[
    ("model.", ""),
    ("layers.", "blocks."),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("final_layer_norm", "mlp_ln"),
    ("_layer_norm", "_ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
];

fn put(file: &mut Vec<u8>, numbers: impl IntoIterator<Item = usize>) {
    file.extend(numbers.into_iter().flat_map(|number| u32::try_from(number).unwrap().to_le_bytes()));
}

/// The tokenizer spells a printable byte as itself, and the others as the characters from 256 on.
fn bytes_of(token: &str) -> Vec<u8> {
    let unprintable = Vec::from_iter((0..=255).filter(|byte| !matches!(byte, 33..=126 | 161..=172 | 174..)));
    token.chars().map(|letter| u8::try_from(letter).unwrap_or_else(|_| unprintable[letter as usize - 256])).collect()
}

pub fn convert() -> Vec<u8> {
    let (config, mut file) = (download_json(MODEL, "config.json"), b"lmgg".to_vec());
    let sizes = "vocab_size max_source_positions d_model encoder_attention_heads encoder_layers max_target_positions \
                 d_model decoder_attention_heads decoder_layers num_mel_bins";
    // The last number says that the weights are f16.
    put(&mut file, sizes.split(' ').map(|key| config[key].as_u64().unwrap() as usize).chain([1]));

    let filters = download_json(MODEL, "preprocessor_config.json")["mel_filters"].take();
    let filters: Vec<Vec<f32>> = serde_json::from_value(filters).unwrap();
    put(&mut file, [filters.len(), filters[0].len()]);
    file.extend(bytemuck::cast_slice(&filters.concat()));

    let vocabulary = download_json(MODEL, "vocab.json");
    let tokens = by_number(&vocabulary);
    put(&mut file, [tokens.len()]);
    for bytes in tokens.into_iter().map(bytes_of) {
        put(&mut file, [bytes.len()]);
        file.extend(bytes);
    }

    let weights = download(MODEL, "model.safetensors");
    for (name, tensor) in SafeTensors::deserialize(&weights).unwrap().iter() {
        let (name, mut shape) = (renamed(name, NAMES), tensor.shape().to_vec());
        let is_f16 = shape.len() > 1 && !name.contains("positional");
        shape.extend((name.contains("conv") && name.ends_with("bias")).then_some(1));
        put(&mut file, [shape.len(), name.len(), is_f16.into()].into_iter().chain(shape.into_iter().rev()));
        file.extend(name.bytes());
        // SAFETY: it only converts a number.
        let to_f16 =
            |bytes: &[u8; 4]| unsafe { ggml_hip_sys::ggml_fp32_to_fp16(f32::from_le_bytes(*bytes)) }.to_le_bytes();
        match is_f16 {
            true => file.extend(tensor.data().as_chunks().0.iter().flat_map(to_f16)),
            false => file.extend(tensor.data()),
        }
    }
    file
}
