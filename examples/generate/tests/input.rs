//! Options and model folders, right and wrong.

use super::program::{fails, generate, succeeds, tiny_model};
use crate::{sample, text::Text, weights::FORMATS};
use libtest_mimic::Trial;
use serde_json::{Value, json};
use std::fs;
use std::process::Command;
use tempfile::TempDir;

pub fn all() -> Vec<Trial> {
    trials![None;
        every_format_takes_rows_that_fit_no_block,
        a_seed_repeats_a_run,
        sampling_follows_the_softmax,
        wrong_options_are_explained,
        wrong_configurations_are_explained,
        a_tokenizer_saved_for_batches_takes_the_whole_prompt,
        broken_files_are_named,
    ]
}

fn with(model: &TempDir) -> Command {
    let mut command = generate();
    command.arg("--model").arg(model.path());
    command
}

fn every_format_takes_rows_that_fit_no_block() {
    let model = tiny_model();
    for format in FORMATS {
        let (text, _) = succeeds(with(&model).args(["--raw", "a b", "--tokens", "5", "--weights", format.name]));
        assert_eq!(text.split_whitespace().count(), 5, "{}: {text}", format.name);
    }
}

fn a_seed_repeats_a_run() {
    let model = tiny_model();
    let text = |seed| succeeds(with(&model).args(["--raw", "a", "--temperature", "1", "--seed", seed])).0;
    assert_eq!(text("1"), text("1"));
    assert_ne!(text("1"), text("2"));
}

fn sampling_follows_the_softmax() {
    let mut random = fastrand::Rng::with_seed(1);
    // At a temperature of 2, these odds are 1 to 3.
    let seconds: u32 = (0..10_000).map(|_| sample(&[0.0, 9f32.ln()], 2.0, &mut random)).sum();
    assert!((7300..7700).contains(&seconds), "{seconds}");
}

fn wrong_options_are_explained() {
    let model = tiny_model();
    fails(with(&model).args(["--weights", "q3"]), 2, "q4_0");
    fails(with(&model).args(["--tokens", "0"]), 2, "--tokens");
    fails(with(&model).args(["--temperature", "-1"]), 2, "a number from 0 up");
    fails(with(&model).args(["--raw", "a", "--tokens", "256"]), 1, "exceed the model's 256");
    fails(with(&model).args(["--raw", " "]), 1, "the prompt has no tokens");
    fails(with(&model).args(["--raw", "e"]), 1, "the model has no token 4");
    fails(with(&model).arg("a"), 1, "Pass --raw");
    fails(generate().args(["--model", "./nowhere"]), 1, "neither a folder nor a name");
}

fn wrong_configurations_are_explained() {
    for (key, value, message) in [
        ("model_type", json!("gpt2"), "Choose a plain Llama"),
        ("rope_scaling", json!({ "rope_type": "llama3" }), "rope_scaling is"),
        ("hidden_size", json!(0), "hidden_size is missing or out of range"),
        ("rms_norm_eps", json!(-1), "rms_norm_eps is not a number above 0"),
        ("rope_theta", json!("10000"), "rope_theta is not a number above 0"),
        ("num_key_value_heads", json!(3), "must divide"),
        ("intermediate_size", json!(16), "has the shape [8, 8], not [16, 8]"),
        ("num_hidden_layers", json!(2), "it has no model.layers.1."),
    ] {
        let model = tiny_model();
        let path = model.path().join("config.json");
        let mut config: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        config[key] = value;
        fs::write(path, config.to_string()).unwrap();
        fails(with(&model).args(["--raw", "a"]), 1, message);
    }
}

fn a_tokenizer_saved_for_batches_takes_the_whole_prompt() {
    let model = tiny_model();
    let path = model.path().join("tokenizer.json");
    let mut tokenizer: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    tokenizer["truncation"] = json!({ "max_length": 2, "strategy": "LongestFirst", "stride": 0 });
    tokenizer["padding"] =
        json!({ "strategy": { "Fixed": 8 }, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "a" });
    fs::write(path, tokenizer.to_string()).unwrap();
    assert_eq!(Text::load(model.path()).unwrap().encode("b c d", true).unwrap(), [1, 2, 3]);
}

fn broken_files_are_named() {
    for file in crate::hub::FILES {
        let model = tiny_model();
        let path = model.path().join(file);
        let bytes = fs::read(&path).unwrap();
        fs::write(&path, &bytes[..bytes.len() - 1]).unwrap();
        fails(with(&model).args(["--raw", "a"]), 1, &format!("{}: ", path.display()));
        fs::remove_file(path).unwrap();
        fails(with(&model).args(["--raw", "a"]), 1, &format!("has no {file}"));
    }
}
