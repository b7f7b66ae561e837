//! Transcribes a clip of a few seconds, with no more work than that takes.

use whisper_rs::{FullParams, SamplingStrategy, WhisperContext};

pub fn print(model: &str, wav: &str) {
    let samples = hound::WavReader::open(wav).unwrap().into_samples::<i16>().map(|it| f32::from(it.unwrap()) / 32768.0);
    let context = WhisperContext::new_with_params(model, Default::default()).unwrap();
    let mut parameters = FullParams::new(SamplingStrategy::Greedy { best_of: 1 });
    parameters.set_audio_ctx(256);
    parameters.set_single_segment(true);
    parameters.set_max_tokens(10);
    let mut state = context.create_state().unwrap();
    state.full(parameters, &Vec::from_iter(samples)).unwrap();
    state.as_iter().for_each(|segment| println!("{segment}"));
}
