//! The real model against PyTorch. `docs/generate.md` has the recipe for `reference.jsonl`.

use super::program::{generate, succeeds};
use super::{assert_has, trial};
use crate::weights::{Format, Weights};
use crate::{config::Config, devices::Devices, hub, llama::Llama, options::DEFAULT_MODEL, sample, text::Text};
use libtest_mimic::Trial;
use serde_json::Value;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

static MODEL: LazyLock<Result<PathBuf, String>> = LazyLock::new(|| match hub::find(DEFAULT_MODEL) {
    Err(error) if error.is::<hub::Unavailable>() => Err(error.to_string()),
    found => Ok(found.unwrap()),
});

/// A prompt, and PyTorch's greedy continuation of it.
struct Case {
    prompt: String,
    raw: bool,
    tokens: Vec<u32>,
    text: String,
    /// For each step, tokens with their logits: the five best, then some from all over the vocabulary.
    steps: Vec<Vec<(u32, f32)>>,
}

/// A few words, a chat, and a prompt of more than one batch.
fn cases() -> Vec<Case> {
    let parse = |line| {
        let mut json: Value = serde_json::from_str(line).unwrap();
        Case {
            prompt: json["prompt"].as_str().unwrap().into(),
            raw: json["raw"] == true,
            tokens: serde_json::from_value(json["tokens"].take()).unwrap(),
            text: json["text"].as_str().unwrap().into(),
            steps: serde_json::from_value(json["steps"].take()).unwrap(),
        }
    };
    include_str!("reference.jsonl").lines().map(parse).collect()
}

#[derive(Clone, Copy)]
struct Comparison {
    format: &'static str,
    /// For the [`spread`] of the logits' errors, at each step.
    tolerance: f32,
    /// The greedy token must be among this many of PyTorch's best.
    rank: usize,
    cases: usize,
    steps: usize,
    gpu_layers: usize,
}

pub fn all() -> Vec<Trial> {
    let no_model = MODEL.as_ref().err().map(String::as_str);
    let no_gpu = ggml_hip_sys::devices::report().usable().next().is_none().then_some("no usable GPU");
    // A runner may be an emulator, on which the whole model takes most of a minute for each token.
    let has_runner = std::env::vars_os().any(|(name, _)| {
        name.to_str().is_some_and(|name| name.starts_with("CARGO_TARGET_") && name.ends_with("_RUNNER"))
    });

    let mut trials =
        trials![no_model; prompts_have_the_same_tokens, split_characters_wait, the_program_prints_the_text];
    let formats = [("f32", 1e-3, 1, 3), ("f16", 0.1, 1, 3), ("q8_0", 0.6, 5, 1), ("q4_k", 2.5, 5, 1)];
    for (format, tolerance, rank, cases) in formats {
        let on_cpu = Comparison { format, tolerance, rank, cases, steps: usize::MAX, gpu_layers: 0 };
        trials.push(trial(format!("reference::{format}_on_cpu"), no_model, move || compare(on_cpu)));
        let on_gpu = match has_runner {
            true => Comparison { gpu_layers: 1, cases: 1, steps: 2, ..on_cpu },
            false => Comparison { gpu_layers: usize::MAX, ..on_cpu },
        };
        trials.push(trial(format!("reference::{format}_on_gpu"), no_model.or(no_gpu), move || compare(on_gpu)));
    }
    trials
}

fn compare(comparison: Comparison) {
    static GPU: Mutex<()> = Mutex::new(());
    let _turn = (comparison.gpu_layers > 0).then(|| GPU.lock());
    let folder = MODEL.as_ref().unwrap();
    let config = Config::read(folder).unwrap();
    let devices = Devices::open(comparison.gpu_layers, 1).unwrap();
    let weights = Weights::load(folder, &config, Format::named(comparison.format).unwrap(), &devices).unwrap();
    let mut worst = 0f32;
    for case in &cases()[..comparison.cases] {
        let mut llama = Llama::new(&config, &weights, &devices, case.tokens.len() + case.steps.len()).unwrap();
        let mut input = case.tokens.clone();
        for (step, expected) in case.steps.iter().take(comparison.steps).enumerate() {
            let logits = llama.feed(&input).unwrap();
            let error = spread(expected.iter().map(|(token, logit)| logits[*token as usize] - logit).collect());
            assert!(error < comparison.tolerance, "{:?}, step {step}: the logits are off by {error}", case.prompt);
            worst = worst.max(error);

            let (greedy, best) = (sample(&logits, 0.0, &mut fastrand::Rng::new()), &expected[..comparison.rank]);
            assert!(best.iter().any(|best| best.0 == greedy), "{:?}, step {step}: {greedy}, not {best:?}", case.prompt);
            // PyTorch's choice, so that the next logits can be compared even after a near tie.
            input = vec![expected[0].0];
        }
        let (device, products) = &llama.products_by_device()[0];
        assert!(*products > 0 && device.starts_with("CPU") == (comparison.gpu_layers == 0), "{device}: {products}");
    }
    eprintln!("{} on {}: largest error {worst:.1e}", comparison.format, devices.name(0));
}

/// The standard deviation. An error that all logits share changes no probability.
fn spread(errors: Vec<f32>) -> f32 {
    let mean = errors.iter().sum::<f32>() / errors.len() as f32;
    (errors.iter().map(|error| (error - mean).powi(2)).sum::<f32>() / errors.len() as f32).sqrt()
}

fn prompts_have_the_same_tokens() {
    let text = Text::load(MODEL.as_ref().unwrap()).unwrap();
    for case in cases() {
        assert_eq!(text.encode(&case.prompt, case.raw).unwrap(), case.tokens);
    }
}

fn split_characters_wait() {
    let (text, original) = (Text::load(MODEL.as_ref().unwrap()).unwrap(), "Olá 早上好 🦀!");
    let tokens = text.encode(original, true).unwrap();
    let pieces: Vec<String> = tokens.into_iter().map(text.decoder()).map(Result::unwrap).collect();
    assert!(pieces.iter().any(String::is_empty), "no token ends inside a character: {pieces:?}");
    assert_eq!(pieces.concat(), original);
}

fn the_program_prints_the_text() {
    let chat = cases().into_iter().find(|case| !case.raw).unwrap();
    let (text, messages) = succeeds(generate().args([&chat.prompt, "--tokens", "12"]));
    assert_eq!(text, chat.text + "\n");
    assert_has(&messages, &format!("prompt: {} tokens", chat.tokens.len()));
    assert_has(&messages, "device: CPU");
}
