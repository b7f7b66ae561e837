//! Runs jobs in parallel, and keeps their outputs in the cache.
//!
//! This layer uses `util`, and the cache's settings. It knows how compilers are driven, but nothing of ggml or HIP.

pub mod cache;
pub mod dependencies;
pub mod entry;
pub mod execution;
pub mod failure;
pub mod identity;
pub mod job;
pub mod movable;
pub mod process;
pub mod process_group;
pub mod progress;
pub mod runner;
pub mod slots;
