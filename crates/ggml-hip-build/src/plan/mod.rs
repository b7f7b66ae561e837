//! Turns the settings, a tree and a toolchain into jobs.
//!
//! This layer uses all those below it. It returns commands as data, and runs none. In the work folder, `ggml/` and
//! `native/` hold copies of the sources, and `generated/` our headers.

pub mod costs;
pub mod cpu_jobs;
pub mod data;
pub mod generated;
pub mod hip_jobs;
pub mod isa_aliases;
pub mod joining;
pub mod native;
pub mod nvcc_jobs;
pub mod optimisations;
pub mod planner;
pub mod twins;
