//! The model's shape, from its `config.json`.

use super::Result;
use serde_json::Value;
use std::path::Path;

pub struct Config {
    pub vocabulary: i64,
    pub width: i64,
    pub feed_forward_width: i64,
    pub layers: usize,
    pub heads: i64,
    /// Groups of query heads share one head of keys and values.
    pub kv_heads: i64,
    pub head_width: i64,
    pub norm_epsilon: f32,
    pub rope_base: f32,
    /// Whether the embedding also serves as the output matrix.
    pub tied_output: bool,
    pub max_length: usize,
    pub end_tokens: Vec<u32>,
}

impl Config {
    pub fn read(folder: &Path) -> Result<Config> {
        let path = folder.join("config.json");
        let read = || Config::from_json(&serde_json::from_slice(&std::fs::read(&path)?)?);
        Ok(read().map_err(|cause| format!("cannot use {}: {cause}", path.display()))?)
    }

    fn from_json(json: &Value) -> Result<Config> {
        // transformers 5 moved the RoPE settings into an object of their own.
        let rope = json.get("rope_parameters").unwrap_or(json);
        let plain_llama: [(&Value, &str, Value); 6] = [
            (json, "model_type", "llama".into()),
            (json, "hidden_act", "silu".into()),
            (json, "attention_bias", false.into()),
            (json, "mlp_bias", false.into()),
            (json, "rope_scaling", Value::Null),
            (rope, "rope_type", "default".into()),
        ];
        for (object, key, supported) in plain_llama {
            if let Some(found) = object.get(key).filter(|found| **found != supported) {
                return Err(format!("{key} is {found}, not {supported}. Choose a plain Llama, such as SmolLM2").into());
            }
        }

        let count = |key: &str, default: Option<i64>| {
            let value = if json[key].is_null() { default } else { json[key].as_i64() };
            value.filter(|value| (1..1 << 24).contains(value)).ok_or(format!("{key} is missing or out of range"))
        };
        let positive = |object: &Value, key: &str, default: f64| {
            let value = if object[key].is_null() { Some(default) } else { object[key].as_f64() };
            let value = value.map(|value| value as f32).filter(|value| value.is_finite() && *value > 0.0);
            value.ok_or(format!("{key} is not a number above 0"))
        };
        let (width, heads) = (count("hidden_size", None)?, count("num_attention_heads", None)?);
        let kv_heads = count("num_key_value_heads", Some(heads))?;
        let head_width = count("head_dim", Some(width / heads))?;
        if heads % kv_heads != 0 || head_width % 2 != 0 {
            return Err("num_key_value_heads must divide num_attention_heads, and head_dim must be even".into());
        }
        let end = &json["eos_token_id"];
        let end_tokens = end.as_array().map_or(std::slice::from_ref(end), Vec::as_slice);
        Ok(Config {
            vocabulary: count("vocab_size", None)?,
            width,
            feed_forward_width: count("intermediate_size", None)?,
            layers: count("num_hidden_layers", None)? as usize,
            heads,
            kv_heads,
            head_width,
            norm_epsilon: positive(json, "rms_norm_eps", 1e-6)?,
            rope_base: positive(rope, "rope_theta", 1e4)?,
            tied_output: json["tie_word_embeddings"] == true,
            max_length: count("max_position_embeddings", None)? as usize,
            end_tokens: end_tokens.iter().filter_map(|token| token.as_u64()?.try_into().ok()).collect(),
        })
    }

    /// The length of a prompt and its answer together, if the model can take it.
    pub fn sequence_length(&self, prompt: usize, answer: usize) -> Result<usize> {
        let most = self.max_length;
        if prompt + answer > most {
            let cause = format!("{prompt} tokens of prompt and {answer} of answer exceed the model's {most}");
            return Err(format!("{cause}. Shorten the prompt or lower --tokens").into());
        }
        Ok(prompt + answer)
    }
}
