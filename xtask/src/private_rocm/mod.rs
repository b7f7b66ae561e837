//! A private ROCm: Debian's packages unpacked in the user's cache, and entered through a mount namespace.
//!
//! Nothing is installed on the host and no package script runs, so set-up needs no privileges.

#[cfg(not(target_os = "linux"))]
mod elsewhere;
#[cfg(target_os = "linux")]
mod linux;

#[cfg(not(target_os = "linux"))]
pub use elsewhere::*;
#[cfg(target_os = "linux")]
pub use linux::*;

/// What the root must hold besides the compilers.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// hipBLAS and rocBLAS.
    pub rocblas: bool,
    /// CMake, Ninja, ccache and sccache.
    pub test_tools: bool,
}
