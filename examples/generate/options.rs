//! The command line. The comments on the fields are its help.

use super::weights::FORMATS;
use clap::builder::{NonEmptyStringValueParser, RangedU64ValueParser};

pub const DEFAULT_MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

/// Answers a prompt with a small language model
#[derive(clap::Parser)]
#[command(name = "generate", allow_negative_numbers = true)]
pub struct Options {
    /// What to ask
    #[arg(value_parser = NonEmptyStringValueParser::new(), default_value = "What is a GPU good for?")]
    pub prompt: String,
    /// Continue the prompt instead of answering it
    #[arg(long)]
    pub raw: bool,
    /// A model on the Hugging Face hub, or a folder
    #[arg(long, value_name = "NAME", default_value = DEFAULT_MODEL)]
    pub model: String,
    /// What to convert the weights to
    #[arg(long, value_name = "TYPE", value_parser = FORMATS.map(|format| format.name), default_value = "f16")]
    pub weights: String,
    /// The most tokens to generate
    #[arg(long, value_name = "N", value_parser = up_to(u32::MAX), default_value = "128")]
    pub tokens: usize,
    /// 0 always takes the likeliest token
    #[arg(long, value_name = "T", value_parser = temperature, default_value = "0")]
    pub temperature: f32,
    /// Makes a run with a temperature repeatable
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many layers go on the GPU [default: all]
    #[arg(long, value_name = "N")]
    pub gpu_layers: Option<usize>,
    /// CPU threads [default: one for each core, up to 8]
    #[arg(long, value_name = "N", value_parser = up_to(ggml_hip_sys::GGML_MAX_N_THREADS))]
    pub threads: Option<usize>,
}

fn up_to(most: u32) -> RangedU64ValueParser<usize> {
    (1..=u64::from(most)).into()
}

fn temperature(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value: &f32| value.is_finite() && *value >= 0.0).ok_or("give a number from 0 up")
}
