//! The build engine, shared by `build.rs`, `xtask` and the tests. `docs/architecture.md` describes it.

pub mod cache;
pub use ggml_hip_devices::chips;
pub mod env;
pub mod error;
pub mod files;
pub mod host;
pub mod isa;
pub mod libraries;
pub mod linkage;
pub mod nvidia;
pub mod pipeline;
pub mod plan;
pub mod probe;
pub mod response_file;
pub mod rocm;
pub mod runner;
pub mod settings;
pub mod shipping;
pub mod sources;
pub mod summary;
pub mod system;
pub mod targets;
pub mod tool;
