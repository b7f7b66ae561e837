#[path = "../generate.rs"]
mod generate;

fn main() {
    // Loads llama.cpp's own CPU backend, and then GGML_BACKEND_PATH.
    llama_cpp_2::llama_backend::load_backends();
    generate::generate();
}
