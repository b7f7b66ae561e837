//! The command line.

use super::weights::{FORMATS, Format};
use clap::builder::{NonEmptyStringValueParser, RangedU64ValueParser};
use clap::{Arg, ArgAction, Command, value_parser};

pub const DEFAULT_MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

pub struct Options {
    pub prompt: String,
    pub raw: bool,
    pub model: String,
    pub format: Format,
    pub tokens: usize,
    pub temperature: f32,
    pub seed: Option<u64>,
    pub gpu_layers: usize,
    pub threads: usize,
}

impl Options {
    pub fn parse() -> Options {
        let matches = interface().get_matches();
        let text = |name| matches.get_one::<String>(name).expect("it has a default").clone();
        // ggml's threads wait by spinning, and a small model cannot keep many busy.
        let cores = std::thread::available_parallelism().map_or(1, |count| count.get().min(8));
        Options {
            prompt: text("PROMPT"),
            raw: matches.get_flag("raw"),
            model: text("model"),
            format: Format::named(&text("weights")).expect("clap checked it"),
            tokens: *matches.get_one("tokens").expect("it has a default"),
            temperature: *matches.get_one("temperature").expect("it has a default"),
            seed: matches.get_one("seed").copied(),
            gpu_layers: matches.get_one("gpu-layers").copied().unwrap_or(usize::MAX),
            threads: matches.get_one("threads").copied().unwrap_or(cores),
        }
    }
}

fn interface() -> Command {
    let option = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help).allow_negative_numbers(true)
    };
    let up_to = |most: u32| RangedU64ValueParser::<usize>::from(1..=u64::from(most));
    let temperature = |text: &str| {
        text.parse().ok().filter(|value: &f32| value.is_finite() && *value >= 0.0).ok_or("give a number from 0 up")
    };
    Command::new("generate").about("Answers a prompt with a small language model").args([
        Arg::new("PROMPT")
            .help("What to ask")
            .value_parser(NonEmptyStringValueParser::new())
            .default_value("What is a GPU good for?"),
        Arg::new("raw").long("raw").action(ArgAction::SetTrue).help("Continue the prompt instead of answering it"),
        option("model", "NAME", "A model on the Hugging Face hub, or a folder").default_value(DEFAULT_MODEL),
        option("weights", "TYPE", "What to convert the weights to")
            .value_parser(FORMATS.map(|format| format.name))
            .default_value("f16"),
        option("tokens", "N", "The most tokens to generate").value_parser(up_to(u32::MAX)).default_value("128"),
        option("temperature", "T", "0 always takes the likeliest token").value_parser(temperature).default_value("0"),
        option("seed", "N", "Makes a run with a temperature repeatable").value_parser(value_parser!(u64)),
        option("gpu-layers", "N", "How many layers go on the GPU [default: all]").value_parser(value_parser!(usize)),
        option("threads", "N", "CPU threads [default: one for each core, up to 8]")
            .value_parser(up_to(ggml_hip_sys::GGML_MAX_N_THREADS)),
    ])
}
