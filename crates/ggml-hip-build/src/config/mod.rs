//! What was asked for: the `Config` that a caller fills, and the checked `Settings` that come of it.
//!
//! This layer uses only `util`. It runs no program and reads no source.

pub mod builder;
pub mod cache_settings;
pub mod chip_list;
pub mod chip_settings;
pub mod cpu;
pub mod features;
pub mod flags;
pub mod host_settings;
pub mod isa_settings;
pub mod kernels;
pub mod nvidia_settings;
pub mod options;
pub mod platform;
pub mod products;
pub mod rocm_settings;
pub mod settings;
pub mod target;
pub mod values;
