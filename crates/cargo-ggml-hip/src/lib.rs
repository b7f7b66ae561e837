//! The parts of `cargo ggml-hip`. They are public for this project's own commands and tests, and are no API.

#![doc(hidden)]

pub mod bundle;
pub mod cargo_messages;
mod disk;
mod elf;
pub mod hidden_warnings;
pub mod mirrors;
pub mod offline;
pub mod pinned;
pub mod portable_runtime;
pub mod private_rocm;
pub mod toolchain;

use ggml_hip_build::internals as engine;
