//! Builds [ggml](https://github.com/ggml-org/ggml)'s backend for AMD GPUs from a build script, without CMake.
//!
//! A [`Config`] and a [`Tree`] go in, and [`Artifacts`] come out. The engine finds ROCm, compiles for the chips that
//! the user names in `GGML_HIP_ARCHS`, and keeps each object in a cache that all projects share. The backend that it
//! makes has a BLAS of its own for the chips that rocBLAS lacks, and leaves out a GPU that it cannot use instead of
//! aborting.
//!
//! # The whole of ggml
//!
//! This is a complete `build.rs`. It links `ggml`, `ggml-base`, `ggml-cpu`, `ggml-hip` and ROCm.
//!
//! ```no_run
//! use ggml_hip_build::{Config, Result, Tree};
//!
//! fn main() -> Result<()> {
//!     let config = Config::from_env()?;
//!     config.build(&Tree::open("vendor/ggml")?)?.tell_cargo();
//!     Ok(())
//! }
//! ```
//!
//! [`Config::prepare`] splits that in two, for a script that writes bindings or constants before the long part.
//!
//! # Only the HIP backend
//!
//! A `-sys` crate that builds its ggml with CMake keeps doing so, with `GGML_HIP` off, and adds this:
//!
//! ```no_run
//! # use ggml_hip_build::{Config, Result, Scope, Tree};
//! # fn main() -> Result<()> {
//! let tree = Tree::open("llama.cpp/ggml")?;
//! Config::from_env()?.scope(Scope::HipBackend).feature("rocblas").build(&tree)?.tell_cargo();
//! # Ok(())
//! # }
//! ```
//!
//! Its code then calls `ggml_backend_register(ggml_backend_cuda_reg())` once, before it lists devices.
//!
//! # Outside a build script
//!
//! ```no_run
//! # use ggml_hip_build::{Config, Result, Tree};
//! # fn main() -> Result<()> {
//! let artifacts = Config::new("/tmp/ggml").chips("gfx1103,rdna4").kernels("lean").build(&Tree::open("ggml")?)?;
//! println!("the libraries are in {}", artifacts.lib_dir().display());
//! # Ok(())
//! # }
//! ```
#![cfg_attr(not(feature = "internals"), warn(missing_docs))]

// The layers, from the bottom. Each uses only those before it; a test holds them to that.
mod util;

mod config;

mod ggml;

mod toolchain;

mod exec;

mod plan;

mod output;

// What ties the layers together.
mod build;
mod build_script;
mod pipeline;
mod summary;

#[cfg(all(test, unix))]
mod fixtures;
#[cfg(test)]
mod layer_tests;

pub use build::{Artifacts, Build};
pub use config::builder::{Config, Scope};
pub use ggml::tree::Tree;
pub use output::description::Description;
pub use util::error::{Error, Result};

/// Every module, for this project's own commands and tests. Any release may change them.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
