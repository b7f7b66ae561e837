//! [ggml](https://github.com/ggml-org/ggml) with its HIP backend, for AMD GPUs.
//!
//! The C API of `ggml.h`, `ggml-alloc.h`, `ggml-backend.h`, `ggml-cpu.h`, `ggml-cuda.h`, `ggml-opt.h` and
//! `gguf.h` is here under its C names, with the headers' comments. The feature `rpc` adds `ggml-rpc.h`. ggml's HIP
//! backend shares the `ggml_backend_cuda_*` functions with its CUDA one. `docs/api.md` in the package says what aborts,
//! and what threads may share. An app on whisper-rs or llama-cpp-2 takes `ggml-hip-whisper` or `ggml-hip-llama` instead.
//!
//! The build needs ROCm 6.1 or later, or the toolchain that `cargo ggml-hip setup` of `cargo-ggml-hip` brings. It is for
//! this machine's GPUs, or for the chips that `GGML_HIP_ARCHS` or a feature such as `rdna3` names. [`devices`] tells
//! at run time which GPUs are used.
//!
//! ```
//! use ggml_hip_sys::*;
//!
//! // SAFETY: the backend is freed once, after its last use.
//! unsafe {
//!     // A discrete GPU, else an integrated one, else the CPU.
//!     let backend = ggml_backend_init_best();
//!     assert!(!backend.is_null());
//!     println!("built for {TARGETS:?}, running on {:?}", std::ffi::CStr::from_ptr(ggml_backend_name(backend)));
//!     ggml_backend_free(backend);
//! }
//! ```

/// Which GPUs ggml can use on this machine, why not the others, and whether they are right and fast.
///
/// ```no_run
/// use ggml_hip_sys::devices;
///
/// let report = devices::report();
/// println!("{report}");
/// if report.usable().next().is_some() {
///     println!("{}", devices::check());
/// }
/// ```
pub mod devices {
    pub use ggml_hip_devices::{
        Attempt, Blas, Build, Check, CheckedGpu, Device, Memory, Outcome, Pool, Problem, ProblemKind, Report, Reporter,
        Runtime, Speed, Verdict, add_library_folder, check_listed as check, report,
    };
}

pub use ggml_hip_devices::chips;

#[allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]
mod bindings {
    #[cfg(app_ggml)]
    pub use crate::older_trees::*;
    use libc::FILE;

    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
}

#[cfg(not(app_ggml))]
mod built;
mod macros;
#[cfg(app_ggml)]
#[path = "../program/wrapper/older_trees.rs"]
mod older_trees;

pub use bindings::*;
#[cfg(not(app_ggml))]
pub use built::*;
pub use macros::GGML_PAD;

#[cfg(feature = "cli")]
#[doc(hidden)]
#[path = "../program/wrapper/mod.rs"]
pub mod wrapper;
