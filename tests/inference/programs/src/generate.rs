//! Continues a prompt with llama-cpp-2. The arguments are a GGUF and the number of layers to offload.

use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;

const FLASH_ATTENTION_OFF: i32 = 0;

pub fn generate() {
    let arguments: Vec<String> = std::env::args().collect();
    let backend = LlamaBackend::init().unwrap();
    for device in llama_cpp_2::list_llama_ggml_backend_devices() {
        println!("device {} ({})", device.name, device.description);
    }
    let parameters = LlamaModelParams::default().with_n_gpu_layers(arguments[2].parse().unwrap());
    let model = LlamaModel::load_from_file(&backend, &arguments[1], &parameters).unwrap();

    // As little work as possible, since the GPU may be an emulated one.
    let parameters = LlamaContextParams::default()
        .with_n_ctx(32.try_into().ok())
        .with_n_batch(8)
        .with_n_threads(1)
        .with_n_threads_batch(1)
        .with_flash_attention_policy(FLASH_ATTENTION_OFF);
    let mut context = model.new_context(&backend, parameters).unwrap();

    let mut input = model.vocab().tokenize(b"Once upon a time", false, false);
    let mut output = Vec::new();
    for _ in 0..2 {
        context.decode(&mut LlamaBatch::get_one(&input).unwrap()).unwrap();
        let logits = context.get_logits().iter().zip(0..);
        let (_, best) = logits.max_by(|a, b| a.0.total_cmp(b.0)).unwrap();
        output.push(best);
        input = vec![llama_cpp_2::token::LlamaToken(best)];
    }
    println!("tokens {output:?}");
}
