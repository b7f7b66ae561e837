//! Transcribes a WAV file, on an AMD GPU if there is one.
//!
//! ```sh
//! cargo run --release --example transcribe -- ggml-tiny.bin speech.wav
//! ```

use std::error::Error;
use std::process::ExitCode;
use whisper_rs::{FullParams, SamplingStrategy, WhisperContext, WhisperContextParameters};

const SAMPLE_RATE: u32 = 16_000;

fn transcribe() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [model, wav] = &arguments[..] else { return Err("usage: transcribe MODEL.bin SPEECH.wav".into()) };
    let samples = read_wav(wav).map_err(|cause| format!("cannot read {wav}: {cause}"))?;

    // This is the one line that an app needs. The report is for showing its user.
    let report = ggml_hip_whisper::register();
    report.usable().for_each(|gpu| eprintln!("GPU: {} ({})", gpu.name, gpu.chip()));
    report.all_problems().for_each(|problem| eprintln!("note: {problem}"));

    let context = WhisperContext::new_with_params(model, WhisperContextParameters::default())
        .map_err(|cause| format!("cannot load {model} as a model of whisper.cpp: {cause}"))?;
    let mut parameters = FullParams::new(SamplingStrategy::Greedy { best_of: 1 });
    parameters.set_language(None);
    parameters.set_print_progress(false);
    let mut state = context.create_state()?;
    state.full(parameters, &samples)?;
    for segment in state.as_iter() {
        println!("{}", segment.to_str_lossy()?.trim());
    }
    Ok(())
}

/// Whisper takes one channel at 16 kHz, as numbers between -1 and 1.
fn read_wav(path: &str) -> Result<Vec<f32>, Box<dyn Error>> {
    let mut reader = hound::WavReader::open(path)?;
    let hound::WavSpec { channels, sample_rate, bits_per_sample, sample_format } = reader.spec();
    if sample_rate != SAMPLE_RATE {
        return Err(format!("it has {sample_rate} Hz. Convert it: ffmpeg -i IN -ar {SAMPLE_RATE} OUT.wav").into());
    }
    let full_scale = 2f32.powi(i32::from(bits_per_sample) - 1);
    let samples: Vec<f32> = match sample_format {
        hound::SampleFormat::Float => reader.samples().collect::<Result<_, _>>()?,
        hound::SampleFormat::Int => {
            reader.samples::<i32>().map(|sample| sample.map(|it| it as f32 / full_scale)).collect::<Result<_, _>>()?
        }
    };
    Ok(samples.chunks(channels.into()).map(|frame| frame.iter().sum::<f32>() / f32::from(channels)).collect())
}

fn main() -> ExitCode {
    transcribe().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
