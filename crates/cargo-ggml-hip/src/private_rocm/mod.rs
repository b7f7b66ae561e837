//! A private ROCm: Debian's packages unpacked in the user's cache, and entered through a mount namespace.
//!
//! Nothing is installed on the build machine and no package script runs, so set-up needs no privileges.

#[cfg(not(target_os = "linux"))]
mod elsewhere;
#[cfg(target_os = "linux")]
mod linux;

#[cfg(not(target_os = "linux"))]
pub use elsewhere::*;
#[cfg(target_os = "linux")]
pub use linux::*;

/// What the root must hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs<'a> {
    /// The major version of ROCm, if it is not to be whichever Debian testing has.
    pub major: Option<u32>,
    /// hipBLAS and rocBLAS.
    pub rocblas: bool,
    /// CMake, Ninja, ccache and sccache.
    pub test_tools: bool,
    /// More of Debian's packages, such as the libraries that an app links.
    pub packages: &'a [String],
}

impl Needs<'_> {
    /// Whether any of it is missing from the pinned toolchain.
    pub fn go_beyond_hip(&self) -> bool {
        self.major.is_some() || self.rocblas || self.test_tools || !self.packages.is_empty()
    }
}
