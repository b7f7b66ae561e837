//! Builds [ggml](https://github.com/ggml-org/ggml)'s backend for AMD GPUs from a build script, without CMake.
//!
//! A [`Config`] and a [`Tree`] go in, and [`Artifacts`] come out. The engine finds ROCm, compiles for the chips that
//! the user names in `GGML_HIP_ARCHS`, and keeps each object in a cache that all projects share. The backend that it
//! makes has a BLAS of its own for the chips that rocBLAS lacks, and leaves out a GPU that it cannot use instead of
//! aborting.
//!
//! # For an inference crate
//!
//! An app on a crate that builds its own ggml with CMake needs this `build.rs`. `ggml-hip-whisper` and
//! `ggml-hip-llama` are little more.
//!
//! ```no_run
//! use ggml_hip_build::{Config, Feature, Host, Result};
//!
//! fn main() -> Result<()> {
//!     // The name is the `links` key of the host's `-sys` crate, which must be a direct dependency.
//!     Config::from_env()?.feature(Feature::Rocblas).build_for(&Host::dependency("stable-diffusion"))?.tell_cargo();
//!     Ok(())
//! }
//! ```
//!
//! The host stays as it is, and builds for the CPU. The app calls `ggml_hip_devices::register()` before it loads a
//! model.
//!
//! # In a `-sys` crate, in place of CMake's HIP build
//!
//! Leave `GGML_HIP` off, and hand us the finished build. Your users then need neither rocBLAS's kernels for their chip
//! nor an override, and your crate's start-up code calls `ggml_hip_devices::register()`.
//!
//! ```no_run
//! # use ggml_hip_build::{Config, Feature, Host, Result};
//! # mod cmake { pub fn build(dir: &str) -> std::path::PathBuf { dir.into() } }
//! # fn main() -> Result<()> {
//! let mut config = Config::from_env()?;
//! let root = cmake::build("llama.cpp");
//! if std::env::var_os("CARGO_FEATURE_ROCM").is_some() {
//!     config.feature(Feature::Rocblas).build_for(&Host::at(&root))?.tell_cargo();
//! }
//! // Your own lines follow, since ggml must come after its backend.
//! println!("cargo::rustc-link-search=native={}", root.join("lib").display());
//! for name in ["llama", "ggml", "ggml-cpu", "ggml-base"] {
//!     println!("cargo::rustc-link-lib=static={name}");
//! }
//! # Ok(())
//! # }
//! ```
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
//! For a ggml that is built without CMake, name its sources:
//!
//! ```no_run
//! # use ggml_hip_build::{Config, Feature, Result, Scope, Tree};
//! # fn main() -> Result<()> {
//! let tree = Tree::open("llama.cpp/ggml")?;
//! Config::from_env()?.scope(Scope::HipBackend).feature(Feature::Rocblas).build(&tree)?.tell_cargo();
//! # Ok(())
//! # }
//! ```
//!
//! Its code then calls `ggml_backend_register(ggml_backend_cuda_reg())` once, before it lists devices.
//!
//! # Outside a build script
//!
//! ```no_run
//! # use ggml_hip_build::{Config, Family, Kernels, Result, Tree};
//! # fn main() -> Result<()> {
//! let (mut config, tree) = (Config::new("/tmp/ggml"), Tree::open("ggml")?);
//! let artifacts = config.chips(Family::Rdna4).kernels(Kernels::lean()).build(&tree)?;
//! println!("the libraries are in {}", artifacts.lib_dir().display());
//!
//! // The setters also take text, as their variables do.
//! let artifacts = config.chips("gfx1103,rdna4").kernels("lean,q4_k").build(&tree)?;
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

mod probe;

mod isa;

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
pub use config::features::Feature;
pub use config::values::{Chips, IntoSetting, Kernels};
pub use ggml::host::Host;
pub use ggml::tree::Tree;
pub use ggml_hip_devices::chips::{Chip, Family};
pub use output::description::Description;
pub use util::error::{Error, Result};

/// Every module, for this project's own commands and tests. Any release may change them.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
