//! The real inference crates on our ggml. docs/llama.md says how to run these.
#![cfg(target_os = "linux")]

mod llama;
mod project;
mod whisper;
