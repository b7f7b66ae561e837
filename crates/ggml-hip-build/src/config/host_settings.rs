//! What a build must take over from the inference crate whose ggml it serves. `ggml::host` reads it.

use crate::util::error::{Error, Result};
use crate::util::files::Contents;
use std::path::PathBuf;

#[derive(Debug, Clone, Default)]
pub struct HostSettings {
    /// CMake's name for it, such as `whisper.cpp`.
    pub project: String,
    /// Its `GGML_MAX_NAME`, unless CMake's generator has recorded no flags that we can read.
    pub max_name: Option<u32>,
    /// Its own backend, if it has one whose functions have the names of ours.
    pub own_backend: Option<&'static str>,
    /// Whether it loads its backends as modules.
    pub has_modules: bool,
    /// The folder that it has installed them in, or empty.
    pub module_dir: String,
    /// The backends that are built into its registry, such as `CPU` and `VULKAN`.
    pub linked_backends: Vec<String>,
    /// The flags that choose the instructions of its CPU backend, as GCC spells them.
    pub cpu_flags: Vec<String>,
    /// Whether its libraries are shared ones.
    pub is_shared: bool,
    /// A function of the other inference library, whose own ggml must not be in the program too.
    pub rival: Option<&'static str>,
    pub whisper: Option<GuestWhisper>,
}

/// A whisper.cpp that is compiled once more, for the host's ggml.
#[derive(Debug, Clone)]
pub struct GuestWhisper {
    pub version: String,
    /// Its folders `include` and `src`.
    pub files: Contents,
    /// The host's static libraries of ggml.
    pub ggml_libraries: Vec<PathBuf>,
}

impl HostSettings {
    /// Whether the host has room for a GPU backend of ours.
    pub fn check(&self) -> Result<()> {
        let Some(backend) = self.own_backend else { return Ok(()) };
        Err(Error::new(format!("{} has a {backend} backend of its own, which clashes with ours", self.project))
            .fix("turn off the host's feature `rocm`, `hip`, `hipblas` or `cuda`; `cargo tree -e features` shows who asks for it")
            .fix(format!("unset the variable GGML_{backend}, if it is set"))
            .fix("or keep that backend, and set GGML_HIP_ARCHS=none"))
    }
}
