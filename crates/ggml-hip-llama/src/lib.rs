//! Gives [llama-cpp-2](https://docs.rs/llama-cpp-2) an AMD GPU. Leave its features `rocm` and `cuda` off, and call
//! [`register`] before you load a model:
//!
//! ```
//! let report = ggml_hip_llama::register();
//! for problem in report.all_problems() {
//!     eprintln!("{problem}");
//! }
//! ```
//!
//! The build is for this machine's GPUs, or for the chips that `GGML_HIP_ARCHS` or a feature such as `rdna3` names. It
//! needs ROCm 6.1 or later. Without a usable GPU the program runs on the CPU, and the [`Report`] says why.
//!
//! With the feature `whisper`, whisper-rs runs in the same program, on the same ggml and the same GPU.

pub use ggml_hip_devices::{
    Attempt, Blas, Device, Memory, Order, Outcome, Pool, Problem, ProblemKind, Report, Runtime, Verdict,
    add_library_folder, chips, register, register_with,
};

// Naming the host links it, and puts it after the backend that calls it.
use llama_cpp_sys_2 as _;
#[cfg(feature = "whisper")]
use whisper_rs_sys as _;
