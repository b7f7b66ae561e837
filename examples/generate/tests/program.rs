//! Runs the example as a program, and makes a tiny model for it.

use super::assert_has;
use safetensors::{Dtype, tensor::TensorView};
use serde_json::json;
use std::fs;
use std::process::Command;
use tempfile::TempDir;

/// Makes this test program act as the example, since `cargo test` builds no other.
pub const SWITCH: &str = "GENERATE_TEST_AS_EXAMPLE";

pub fn generate() -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(SWITCH, "1").args(["--gpu-layers", "0", "--threads", "1"]);
    command
}

/// Returns standard output and standard error.
#[track_caller]
pub fn succeeds(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{}:\n{errors}", output.status);
    (String::from_utf8(output.stdout).unwrap(), errors)
}

#[track_caller]
pub fn fails(command: &mut Command, status: i32, message: &str) {
    let output = command.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{errors}");
    assert_has(&errors, message);
}

/// One layer of random weights, whose words are `a` to `d`. Its tokenizer also knows `e`.
pub fn tiny_model() -> TempDir {
    let config = json!({
        "model_type": "llama", "vocab_size": 4, "hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1,
        "num_attention_heads": 2, "max_position_embeddings": 256,
    });
    let tokenizer = json!({
        "pre_tokenizer": { "type": "Whitespace" },
        "model": { "type": "WordLevel", "unk_token": "a", "vocab": { "a": 0, "b": 1, "c": 2, "d": 3, "e": 4 } },
    });
    let mut shapes = vec![("model.norm".to_owned(), vec![8])];
    shapes.extend(["model.embed_tokens", "lm_head"].map(|name| (name.to_owned(), vec![4, 8])));
    shapes.extend(["input", "post_attention"].map(|name| (format!("model.layers.0.{name}_layernorm"), vec![8])));
    shapes.extend(["q", "k", "v", "o"].map(|name| (format!("model.layers.0.self_attn.{name}_proj"), vec![8, 8])));
    shapes.extend(["gate", "up", "down"].map(|name| (format!("model.layers.0.mlp.{name}_proj"), vec![8, 8])));
    let mut random = fastrand::Rng::with_seed(1);
    let numbers: Vec<u8> = (0..64).flat_map(|_| (random.f32() - 0.5).to_le_bytes()).collect();
    let tensors = shapes.into_iter().map(|(name, shape)| {
        let bytes = &numbers[..4 * shape.iter().product::<usize>()];
        (name + ".weight", TensorView::new(Dtype::F32, shape, bytes).unwrap())
    });

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
    fs::write(folder.path().join("tokenizer.json"), tokenizer.to_string()).unwrap();
    fs::write(folder.path().join("model.safetensors"), safetensors::serialize(tensors, None).unwrap()).unwrap();
    folder
}
