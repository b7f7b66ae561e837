//! [ggml](https://github.com/ggml-org/ggml) with its HIP backend, for AMD GPUs.
//!
//! The C API of `ggml.h`, `ggml-alloc.h`, `ggml-backend.h`, `ggml-cpu.h`, `ggml-cuda.h`, `ggml-opt.h` and
//! `gguf.h` is here under its C names, with the headers' comments. The feature `rpc` adds `ggml-rpc.h`. ggml's HIP
//! backend shares the `ggml_backend_cuda_*` functions with its CUDA one. The variable `GGML_HIP_ARCHS` or a Cargo
//! feature chooses the chips to build for. `docs/api.md` says what aborts, and what threads may share.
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

/// Which GPUs ggml can use on this machine, and why not the others.
///
/// ```no_run
/// let report = ggml_hip_sys::devices::report();
/// for problem in report.all_problems() {
///     eprintln!("{problem}");
/// }
/// if report.usable().next().is_none() {
///     eprintln!("running on the CPU");
/// }
/// ```
pub mod devices {
    pub use ggml_hip_devices::{
        Attempt, Blas, Device, Memory, Outcome, Pool, Problem, ProblemKind, Report, Reporter, Runtime, Verdict,
        add_library_folder, report,
    };
}

pub use ggml_hip_devices::chips;

#[allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]
mod bindings {
    use libc::FILE;

    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
}

mod macros;

pub use bindings::*;
pub use macros::GGML_PAD;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod wrapper;

unsafe extern "C" {
    fn ggml_hip_sys_own_ggml();
}

/// Ties every program to our copy of ggml, so that a second one is an error and never a mixture.
#[used]
static OWN_GGML: unsafe extern "C" fn() = ggml_hip_sys_own_ggml;

mod built {
    include!(concat!(env!("OUT_DIR"), "/built.rs"));
}

/// The target IDs that this build holds code for, such as `gfx1103`. Empty without the HIP backend.
pub const TARGETS: &[&str] = built::TARGETS;

/// The version of ggml.
pub const GGML_VERSION: &str = built::GGML_VERSION;

/// The version of the HIP headers that were compiled against, such as `6.4.43484`.
pub const ROCM_VERSION: Option<&str> = built::ROCM_VERSION;

/// The kernel set, as `GGML_HIP_KERNELS` spells it, or `none` without the HIP backend.
pub const KERNELS: &str = built::KERNELS;

/// The instructions that the CPU backend uses, as `GGML_HIP_CPU` spells them. Of several levels, the program picks one
/// when it starts, which [`ggml_cpu_has_avx2`] and its kin then describe.
pub const CPU_LEVEL: &str = built::CPU_LEVEL;

/// The files whose code came from edited assembly, through `GGML_HIP_PATCH_ISA`, as in `scale.cu (gfx1100)`.
pub const PATCHED: &[&str] = built::PATCHED;

/// Whether ggml is linked as shared libraries, as the feature `shared` asks.
pub const SHARED: bool = built::SHARED;

/// Whether ROCm's libraries are looked for when the program starts, as the feature `runtime-loading` asks.
pub const RUNTIME_LOADING: bool = built::RUNTIME_LOADING;

/// Whether this build can use hipBLAS and rocBLAS. They are linked unless [`RUNTIME_LOADING`] is set.
pub const LINKS_ROCBLAS: bool = built::LINKS_ROCBLAS;
