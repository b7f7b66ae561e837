//! The compilers and libraries of this machine: ROCm, CUDA or neither, and those for the CPU side.
//!
//! This layer uses `util` and `config`. It asks compilers about themselves, but compiles nothing.

pub mod cpu_tools;
pub mod cuda;
pub mod gpu;
pub mod machine;
pub mod rocm;
pub mod targets;
pub mod windows_sysroot;
