//! The libraries from outside that a build's code needs.

use crate::config::builder::Scope;
use crate::config::settings::Settings;
use crate::toolchain::gpu::Toolchain;
use crate::toolchain::rocm::parts::Library;
use std::path::{Path, PathBuf};

pub struct Linkage {
    /// ROCm's or CUDA's, in link order. There are none if they are loaded at run time.
    pub gpu_libraries: Vec<Library>,
    /// Their folders that the linker does not search by itself. Naming the system's own would put it ahead of
    /// other crates' libraries.
    pub unusual_dirs: Vec<PathBuf>,
    /// The folders that the loader must be told of. Windows has no such thing.
    pub run_path: Vec<PathBuf>,
    pub system_libraries: Vec<&'static str>,
}

impl Linkage {
    pub fn new(settings: &Settings, toolchain: &Toolchain) -> Linkage {
        let rocm = toolchain.gpu.rocm();
        let system_root = match rocm {
            Some(rocm) => rocm.install.is_system.then_some(rocm.install.root.as_path()),
            None => Some(Path::new("/usr/lib")),
        };
        let is_standard = |dir: &Path| {
            system_root.is_some_and(|root| dir.starts_with(root))
                && !dir.ancestors().any(|dir| dir.ends_with("rocm") || dir.ends_with("stubs"))
        };
        // The loader opens the pinned runtime by its path, so no linker or other program needs to know the folder.
        let is_pinned = rocm.is_some_and(|rocm| rocm.install.is_pinned);
        let libraries = if is_pinned { &[] } else { toolchain.gpu.libraries() };
        let mut dirs =
            Vec::from_iter(libraries.iter().map(Library::dir).filter(|dir| !is_standard(dir)).map(PathBuf::from));
        dirs.dedup();
        Linkage {
            gpu_libraries: if rocm.is_some_and(|rocm| rocm.is_loaded_at_run_time) {
                Vec::new()
            } else {
                libraries.into()
            },
            run_path: dirs
                .iter()
                .filter(|dir| !settings.platform.is_windows() && !dir.ends_with("stubs"))
                .cloned()
                .collect(),
            unusual_dirs: dirs,
            system_libraries: system_libraries(settings, toolchain.cpu.is_clang),
        }
    }
}

fn system_libraries(settings: &Settings, is_clang: bool) -> Vec<&'static str> {
    let platform = &settings.platform;
    let mut names = Vec::new();
    // MSVC's objects name their C++ library themselves.
    if !platform.is_msvc() {
        names.push(if platform.is_linux() || platform.target.ends_with("-gnu") { "stdc++" } else { "c++" });
    }
    // Microsoft's objects name its OpenMP too.
    if settings.options.openmp && settings.scope == Scope::Whole && (is_clang || !platform.is_msvc()) {
        let of_clang = if platform.is_msvc() { "libomp" } else { "omp" };
        names.push(if is_clang { of_clang } else { "gomp" });
    }
    if platform.is_linux() {
        names.extend(["m", "dl"]);
    }
    names.extend(platform.is_windows().then_some("advapi32"));
    names.extend((platform.is_windows() && settings.rpc).then_some("ws2_32"));
    names
}
