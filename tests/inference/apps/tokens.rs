//! Continues "Once upon a time" by greedy tokens. It takes the GGUF of a SmolLM2, and is written for every version of
//! llama-cpp-2 and llama-cpp-4, so it gives the prompt as tokens.

use llama::context::params::LlamaContextParams;
use llama::llama_backend::LlamaBackend;
use llama::llama_batch::LlamaBatch;
use llama::model::LlamaModel;
use llama::model::params::LlamaModelParams;
use llama::token::LlamaToken;

/// The phrase three times, so that the prompt takes the kernels for batches.
const PROMPT: [i32; 14] = [6403, 1980, 253, 655, 30, 4027, 1980, 253, 655, 30, 4027, 1980, 253, 655];

pub fn print(gguf: &str) {
    let backend = LlamaBackend::init().unwrap();
    let model = LlamaModel::load_from_file(&backend, gguf, &LlamaModelParams::default().with_n_gpu_layers(99)).unwrap();
    let parameters = LlamaContextParams::default().with_n_ctx(256.try_into().ok()).with_n_batch(32);
    let mut context = model.new_context(&backend, parameters.with_n_threads(2).with_n_threads_batch(2)).unwrap();

    let (mut tokens, mut read) = (PROMPT.to_vec(), 0);
    while tokens.len() < PROMPT.len() + 4 {
        let mut batch = LlamaBatch::new(32, 1);
        for (position, token) in tokens.iter().enumerate().skip(read) {
            batch.add(LlamaToken(*token), position as i32, &[0], position + 1 == tokens.len()).unwrap();
        }
        context.decode(&mut batch).unwrap();
        let logits = context.get_logits_ith(batch.n_tokens() - 1).iter().zip(0..);
        read = tokens.len();
        tokens.push(logits.max_by(|a, b| a.0.total_cmp(b.0)).unwrap().1);
    }
    println!("tokens {:?}", &tokens[PROMPT.len()..]);
}
