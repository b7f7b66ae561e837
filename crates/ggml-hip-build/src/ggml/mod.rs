//! One source tree of ggml: its files, its defines, and what we know of it.
//!
//! This layer uses `util` and `config`. It says what is to be compiled, but not with which compiler.

pub mod capabilities;
pub mod cpu_files;
pub mod faults;
pub mod host;
pub mod kernel_files;
pub mod listed;
pub mod pin;
pub mod pruning;
pub mod tree;
pub mod visual_studio;
