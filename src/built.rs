//! What this crate's own ggml is, and the tie to it.

unsafe extern "C" {
    fn ggml_hip_sys_own_ggml();
}

/// Ties every program to our copy of ggml, so that a second one is an error and never a mixture.
#[used]
static OWN_GGML: unsafe extern "C" fn() = ggml_hip_sys_own_ggml;

mod written {
    include!(concat!(env!("OUT_DIR"), "/built.rs"));
}

/// The target IDs that this build holds code for, such as `gfx1103`. Empty without the HIP backend.
pub const TARGETS: &[&str] = written::TARGETS;

/// The version of ggml.
pub const GGML_VERSION: &str = written::GGML_VERSION;

/// The version of the HIP headers that were compiled against, such as `6.4.43484`.
pub const ROCM_VERSION: Option<&str> = written::ROCM_VERSION;

/// The kernel set, as `GGML_HIP_KERNELS` spells it, or `none` without the HIP backend.
pub const KERNELS: &str = written::KERNELS;

/// The instructions that the CPU backend uses, as `GGML_HIP_CPU` spells them. Of several levels, the program picks one
/// when it starts, which [`ggml_cpu_has_avx2`](crate::ggml_cpu_has_avx2) and its kin then describe.
pub const CPU_LEVEL: &str = written::CPU_LEVEL;

/// The files whose code came from edited assembly, through `GGML_HIP_PATCH_ISA`, as in `scale.cu (gfx1100)`.
pub const PATCHED: &[&str] = written::PATCHED;

/// Whether ggml is linked as shared libraries, as the feature `shared` asks.
pub const SHARED: bool = written::SHARED;

/// Whether ROCm's libraries are looked for when the program starts, as the feature `runtime-loading` asks.
pub const RUNTIME_LOADING: bool = written::RUNTIME_LOADING;

/// Whether this build can use hipBLAS and rocBLAS. They are linked unless [`RUNTIME_LOADING`] is set.
pub const LINKS_ROCBLAS: bool = written::LINKS_ROCBLAS;
