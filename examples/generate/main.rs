//! Runs a small Llama-family language model on this crate's bindings. See `docs/generate.md`.

mod config;
mod devices;
mod graph;
mod hub;
mod llama;
mod options;
#[cfg(test)]
mod tests;
mod text;
mod weights;

use clap::Parser;
use config::Config;
use devices::Devices;
use llama::Llama;
use options::Options;
use std::io::Write;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use text::Text;
use weights::{Format, Weights};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> ExitCode {
    #[cfg(test)]
    if !tests::wants_the_example() {
        return tests::main();
    }
    let Err(error) = run(&Options::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    // Lets a script tell a missing network from a fault.
    ExitCode::from(if error.is::<hub::Unavailable>() { 3 } else { 1 })
}

fn run(options: &Options) -> Result<()> {
    let folder = hub::find(&options.model)?;
    let config = Config::read(&folder)?;
    let text = Text::load(&folder)?;
    let prompt = text.encode(&options.prompt, options.raw)?;
    let length = config.sequence_length(prompt.len(), options.tokens)?;

    // ggml's threads wait by spinning, and a small model cannot keep many busy.
    let cores = std::thread::available_parallelism().map_or(1, |count| count.get().min(8));
    let devices = Devices::open(options.gpu_layers.unwrap_or(usize::MAX), options.threads.unwrap_or(cores))?;
    let weights = Weights::load(&folder, &config, Format::named(&options.weights).expect("clap checked it"), &devices)?;
    eprintln!("model: {}, {}, {:.0} MB", options.model, options.weights, weights.bytes() as f64 / 1e6);
    let mut llama = Llama::new(&config, &weights, &devices, length)?;

    let start = Instant::now();
    let mut logits = llama.feed(&prompt)?;
    let prompt_time = start.elapsed();

    let mut random = options.seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed);
    let mut decode = text.decoder();
    let (start, mut steps) = (Instant::now(), 0);
    loop {
        let token = sample(&logits, options.temperature, &mut random);
        if config.end_tokens.contains(&token) {
            break;
        }
        show(&decode(token)?)?;
        if steps + 1 == options.tokens {
            break;
        }
        logits = llama.feed(&[token])?;
        steps += 1;
    }
    show("\n")?;

    report_speed("prompt", prompt.len(), prompt_time);
    // The first token came with the prompt, so it does not count here.
    report_speed("generation", steps, start.elapsed());
    for (device, products) in llama.products_by_device() {
        eprintln!("device: {device} did {products} matrix products");
    }
    Ok(())
}

/// Draws from the softmax of the logits, by taking the largest after adding Gumbel noise.
fn sample(logits: &[f32], temperature: f32, random: &mut fastrand::Rng) -> u32 {
    let mut noise = || if temperature > 0.0 { -temperature * (-random.f64().ln()).ln() as f32 } else { 0.0 };
    let scores = logits.iter().map(|logit| logit + noise()).zip(0..);
    scores.max_by(|a, b| a.0.total_cmp(&b.0)).expect("the vocabulary is not empty").1
}

fn show(text: &str) -> std::io::Result<()> {
    let mut out = std::io::stdout();
    out.write_all(text.as_bytes())?;
    out.flush()
}

fn report_speed(phase: &str, tokens: usize, time: Duration) {
    if tokens > 0 {
        let seconds = time.as_secs_f64();
        eprintln!("{phase}: {tokens} tokens in {seconds:.2} s, {:.2} tokens/s", tokens as f64 / seconds);
    }
}
