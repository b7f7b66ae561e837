//! The AMD chips that ggml can be built for, and which GPUs of this machine it can use.
//!
//! [`chips`] is a table, which any program or build script can use. [`report()`] asks the native library that
//! `ggml-hip-build` makes, so a program that calls it must also link a crate that builds one, such as `ggml-hip-sys`.
//! [`register()`] gives that library's backend to the ggml of an inference crate.

pub mod chips;
#[doc(hidden)]
pub mod kernel_set;
mod memory;
mod native;
mod report;

pub use native::{Order, Reporter, add_library_folder, register, register_with, report};
pub use report::*;
