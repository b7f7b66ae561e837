//! The libraries from outside that a build's code needs.

use super::pipeline::Build;
use super::rocm::parts::Library;
use std::path::Path;

impl Build<'_> {
    /// ROCm's or CUDA's, in link order.
    fn gpu_libraries(&self) -> impl Iterator<Item = &Library> {
        let rocm = self.backend.iter().flat_map(|backend| &backend.rocm.libraries);
        rocm.chain(self.cuda.iter().flat_map(|cuda| &cuda.libraries))
    }

    pub fn linked_gpu_libraries(&self) -> impl Iterator<Item = &Library> {
        self.gpu_libraries().filter(|_| !self.settings.runtime_loading)
    }

    /// The folders of those that the linker does not search by itself. Naming the system's own would put it
    /// ahead of other crates' libraries.
    pub fn unusual_dirs(&self) -> Vec<&Path> {
        let system_root = match &self.backend {
            Some(backend) => backend.rocm.install.is_system.then(|| backend.rocm.install.root.clone()),
            None => Some(self.context.system.path("usr/lib")),
        };
        let is_standard = |dir: &Path| {
            system_root.as_ref().is_some_and(|root| dir.starts_with(root))
                && !dir.ancestors().any(|dir| dir.ends_with("rocm") || dir.ends_with("stubs"))
        };
        let mut dirs: Vec<&Path> = self.gpu_libraries().map(Library::dir).filter(|dir| !is_standard(dir)).collect();
        dirs.dedup();
        dirs
    }

    /// The folders that the loader must be told of. Windows has no such thing.
    pub fn run_path(&self) -> Vec<&Path> {
        let mut dirs = self.unusual_dirs();
        dirs.retain(|dir| !self.settings.platform.is_windows() && !dir.ends_with("stubs"));
        dirs
    }

    pub fn system_libraries(&self) -> Vec<&'static str> {
        let platform = &self.settings.platform;
        let mut names = Vec::new();
        // MSVC's objects name their C++ library themselves.
        if !platform.is_msvc() {
            names.push(if platform.is_linux() || platform.target.ends_with("-gnu") { "stdc++" } else { "c++" });
        }
        if self.settings.options.openmp {
            let of_clang = if platform.is_msvc() { "libomp" } else { "omp" };
            names.push(if self.tools.is_clang { of_clang } else { "gomp" });
        }
        if platform.is_linux() {
            names.extend(["m", "dl"]);
        }
        names.extend(platform.is_windows().then_some("advapi32"));
        names
    }
}
