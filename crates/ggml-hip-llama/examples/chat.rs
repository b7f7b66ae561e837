//! Chats with a GGUF model, on an AMD GPU if there is one. Each line that you type is one message.
//!
//! ```sh
//! cargo run --release --example chat -- model.gguf
//! ```

use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::model::{LlamaChatMessage, LlamaModel};
use llama_cpp_2::sampling::LlamaSampler;
use std::error::Error;
use std::io::{Write, stdin, stdout};
use std::process::ExitCode;

/// How many tokens the whole conversation may have.
const CONTEXT: u32 = 2048;
const MOST_THREADS: usize = 8;

fn chat() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).filter(|path| std::path::Path::new(path).is_file());
    let path = path.ok_or("usage: chat MODEL.gguf, where that file exists")?;

    // This is the one line that an app needs. The report is for showing its user.
    let report = ggml_hip_llama::register();
    report.usable().for_each(|gpu| eprintln!("GPU: {} ({})", gpu.name, gpu.chip()));
    report.all_problems().for_each(|problem| eprintln!("note: {problem}"));

    let backend = LlamaBackend::init()?;
    let model = LlamaModel::load_from_file(&backend, &path, &LlamaModelParams::default())
        .map_err(|cause| format!("cannot load {path} as a GGUF: {cause}"))?;
    let parameters = LlamaContextParams::default().with_n_ctx(CONTEXT.try_into().ok()).with_n_batch(CONTEXT);
    // ggml's threads spin while they wait, so more of them than cores make it crawl.
    let threads = std::thread::available_parallelism()?.get().min(MOST_THREADS) as i32;
    let mut context = model.new_context(&backend, parameters.with_n_threads(threads).with_n_threads_batch(threads))?;
    let (template, vocabulary, mut sampler) = (model.chat_template(None)?, model.vocab(), LlamaSampler::greedy());

    let mut messages = Vec::new();
    eprintln!("Type a message and Enter. Ctrl-D ends the chat.");
    for line in stdin().lines() {
        messages.push(LlamaChatMessage::new("user".into(), line?)?);
        // Reading the whole conversation again is the simple way. An app would keep what the model has seen.
        let conversation = model.apply_chat_template(&template, &messages, true)?;
        let mut unread = vocabulary.tokenize(conversation.as_bytes(), true, true);
        context.clear_kv_cache();
        let (mut length, mut answer) = (0, Vec::new());
        loop {
            length += unread.len();
            if length > CONTEXT as usize {
                return Err(format!("the conversation is longer than {CONTEXT} tokens. Start a new one").into());
            }
            context.decode(&mut LlamaBatch::get_one(&unread)?)?;
            let token = sampler.sample(&context, -1);
            if vocabulary.is_eog(token) {
                break;
            }
            let piece = vocabulary.token_to_piece(token, false, None);
            stdout().write_all(&piece).and_then(|()| stdout().flush())?;
            answer.extend(piece);
            unread = vec![token];
        }
        println!();
        messages.push(LlamaChatMessage::new("assistant".into(), String::from_utf8_lossy(&answer).into())?);
    }
    Ok(())
}

fn main() -> ExitCode {
    chat().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
