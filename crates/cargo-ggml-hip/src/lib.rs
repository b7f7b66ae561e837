#![doc = include_str!("../README.md")]

// The modules are public only for this project's own commands and tests.
#[doc(hidden)]
pub mod bundle;
#[doc(hidden)]
pub mod cargo_messages;
mod disk;
mod elf;
#[doc(hidden)]
pub mod hidden_warnings;
#[doc(hidden)]
pub mod mirrors;
#[doc(hidden)]
pub mod offline;
#[doc(hidden)]
pub mod pinned;
#[doc(hidden)]
pub mod portable_runtime;
#[doc(hidden)]
pub mod private_rocm;
#[doc(hidden)]
pub mod toolchain;
#[doc(hidden)]
pub mod verbs;

use ggml_hip_build::internals as engine;
