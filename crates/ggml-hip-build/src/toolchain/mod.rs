//! The compilers and libraries of this machine: ROCm, CUDA or neither, and those for the host's code.
//!
//! This layer uses `util` and `config`. It asks compilers about themselves, but compiles nothing.

pub mod cuda;
pub mod gpu;
pub mod host_tools;
pub mod machine;
pub mod rocm;
pub mod targets;
