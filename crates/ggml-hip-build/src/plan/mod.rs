//! Turns the settings, a tree and a toolchain into jobs.
//!
//! This layer uses all those below it. Making a plan runs nothing; only the probes, `device_code` and `isa` start
//! programs. In the work folder, `ggml/` and `native/` hold copies of the sources, and `generated/` our headers.

pub mod costs;
pub mod cpu_choice;
pub mod data;
pub mod device_code;
pub mod generated;
pub mod hip_jobs;
pub mod host_jobs;
pub mod isa;
pub mod isa_aliases;
pub mod joining;
pub mod native;
pub mod nvcc_jobs;
pub mod optimisations;
pub mod planner;
pub mod probe;
pub mod tree_probe;
pub mod twins;
