//! The AMD chips that ggml can be built for.

pub mod chips;
