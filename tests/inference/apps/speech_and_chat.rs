//! whisper-rs and llama-cpp-2 in one program.

mod speech;
mod tokens;

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    ggml_hip_llama::register();
    speech::print(&arguments[1], &arguments[2]);
    tokens::print(&arguments[3]);
    // SAFETY: it takes no arguments, and returns a static C string.
    let version = unsafe { std::ffi::CStr::from_ptr(whisper_rs_sys::ggml_version()) };
    println!("whisper's ggml is {}", version.to_string_lossy());
}
