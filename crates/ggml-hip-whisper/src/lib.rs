//! Gives [whisper-rs](https://docs.rs/whisper-rs) an AMD GPU. Leave its features `hipblas` and `cuda` off, and call
//! [`register`] before you load a model:
//!
//! ```
//! let report = ggml_hip_whisper::register();
//! for problem in report.all_problems() {
//!     eprintln!("{}", problem.for_end_user());
//! }
//! ```
//!
//! The build is for this machine's GPUs, or for the chips that `GGML_HIP_ARCHS` or a feature such as `rdna3` names. It
//! needs ROCm 6.1 or later, or the toolchain that `cargo ggml-hip setup` of `cargo-ggml-hip` brings. Without a usable
//! GPU the program runs on the CPU.
//!
//! The [`Report`] prints as a status page, and [`check`] tells whether each GPU is right, and faster than the CPU. With
//! the feature `serde`, both serialise. If whisper-rs has its feature `vulkan` on, the check can choose the backend:
//!
//! ```no_run
//! let check = ggml_hip_whisper::check();
//! let report = ggml_hip_whisper::register_with(check.order());
//! println!("{report}\n{check}");
//! ```
//!
//! A program that also uses llama-cpp-2 takes `ggml-hip-llama` with its feature `whisper`, in place of this crate.

pub use ggml_hip_devices::{
    Attempt, Blas, Build, Check, CheckedGpu, Device, Memory, Order, Outcome, Pool, Problem, ProblemKind, Report,
    Runtime, Speed, Verdict, add_library_folder, check, chips, register, register_with,
};

// Naming the host links it, and puts it after the backend that calls it.
use whisper_rs_sys as _;
