//! Finds ROCm, part by part. `docs/install.md` gives the order.

pub mod compiler;
pub mod install;
pub mod parts;
pub mod pinned;
#[cfg(all(test, unix))]
mod tests;
pub mod version;

use crate::config::platform::Platform;
use crate::config::rocm_settings::RocmSettings;
use crate::config::settings::Settings;
use crate::config::target::Target;
use crate::toolchain::rocm::compiler::Compiler;
use crate::toolchain::rocm::install::Install;
use crate::toolchain::rocm::parts::Library;
use crate::toolchain::windows_sysroot::WindowsSysroot;
use crate::util::error::{Error, Result, Warnings};
use crate::util::files;
use crate::util::system::System;
use crate::util::tool::strings;
use std::path::PathBuf;

const HEADER_FOLDERS: [&str; 5] = ["hip", "hipblas", "hipblas-common", "rocblas", "rccl"];

/// One ROCm install with all the parts that a build needs, and the chips that it builds for.
#[derive(Debug, Clone)]
pub struct Rocm {
    pub targets: Vec<Target>,
    pub install: Install,
    pub compiler: Compiler,
    pub release: Option<String>,
    pub gcc_dir: Option<PathBuf>,
    /// Without the system's folder, which must keep its place at the end of the search order.
    pub include_dirs: Vec<PathBuf>,
    /// In link order; the HIP runtime is last.
    pub libraries: Vec<Library>,
    pub has_rocblas: bool,
    /// Whether the program finds the libraries when it runs, and links none.
    pub is_loaded_at_run_time: bool,
    /// For the pinned toolchain on Linux: the folder of the runtime that comes with it.
    pub pinned_runtime: Option<PathBuf>,
    pub windows_sysroot: Option<WindowsSysroot>,
}

impl Rocm {
    pub fn complete(
        install: Install,
        compiler: Compiler,
        targets: Vec<Target>,
        settings: &Settings,
        system: &System,
        warnings: &Warnings,
    ) -> Result<Rocm> {
        let platform = &settings.platform;
        let mut include_dirs = vec![install.root.join("include")];
        let mut libraries = Vec::new();
        let mut require = |name: &'static str, header: &str, way_out: &str| -> Result<()> {
            let advise = |error: Error| error.fix(system.distribution().install_rocm()).fix(way_out);
            include_dirs.push(parts::include_dir(&install, header).map_err(advise)?);
            libraries.push(parts::library(&install, name, platform, &targets, warnings).map_err(advise)?);
            Ok(())
        };
        if settings.rocblas {
            let way_out = "or set GGML_HIP_BLAS=builtin, which needs neither hipBLAS nor rocBLAS";
            require("hipblas", "hipblas/hipblas.h", way_out)?;
            require("rocblas", "hipblas/hipblas.h", way_out)?;
        }
        if settings.options.rccl {
            require("rccl", "rccl/rccl.h", "install RCCL too, or set GGML_HIP_RCCL=off")?;
        }
        require("amdhip64", "hip/hip_runtime.h", "or add its prefix to GGML_HIP_PREFIXES")?;
        // From 6.3 on, hipBLAS's header includes this one, which Nix keeps in a prefix of its own.
        include_dirs.extend(parts::include_dir(&install, "hipblas-common/hipblas-common.h"));

        let mut seen = vec![system.path("usr/include")];
        include_dirs.retain(|dir| {
            let is_searched = seen.contains(dir) || (install.is_system && *dir == install.root.join("include"));
            seen.push(dir.clone());
            !is_searched
        });
        Ok(Rocm {
            release: install.prefixes.iter().find_map(|prefix| version::release_in(prefix)),
            gcc_dir: (platform.is_linux() && !platform.is_cross())
                .then(|| compiler::complete_gcc(system, platform.arch()))
                .flatten(),
            targets,
            install,
            compiler,
            include_dirs,
            libraries,
            has_rocblas: settings.rocblas,
            is_loaded_at_run_time: settings.runtime_loading,
            pinned_runtime: None,
            windows_sysroot: None,
        })
    }

    /// The pinned toolchain has HIP alone. That lies where no loader looks, and a build script cannot give a dependent
    /// a run path, so it is always loaded at run time.
    pub fn pinned(
        install: Install,
        compiler: Compiler,
        targets: Vec<Target>,
        settings: &Settings,
        asked: &RocmSettings,
    ) -> Result<Rocm> {
        if asked.insists_on_rocblas {
            let fix = match settings.platform.is_windows() {
                true => "unset it, or build on Windows, with AMD's HIP SDK",
                false => "unset it, install ROCm with rocBLAS, or build with `cargo ggml-hip --rocblas build`",
            };
            return Err(
                Error::new("GGML_HIP_BLAS=rocblas, but the pinned toolchain has only the built-in BLAS").fix(fix)
            );
        }
        if settings.options.rccl {
            return Err(Error::new("RCCL is asked for, but the pinned toolchain has none")
                .fix("set GGML_HIP_RCCL=off, or install ROCm with RCCL"));
        }
        let runtime = install.root.join(pinned::RUNTIME_DIR);
        let hip = runtime.join(format!("libamdhip64.so.{}", install.version.major));
        Ok(Rocm {
            release: None,
            gcc_dir: None,
            include_dirs: vec![install.root.join("include")],
            libraries: vec![Library { name: "amdhip64", file: hip }],
            has_rocblas: false,
            is_loaded_at_run_time: true,
            pinned_runtime: settings.platform.is_linux().then_some(runtime),
            windows_sysroot: None,
            targets,
            install,
            compiler,
        })
    }

    pub fn runtime(&self) -> &Library {
        self.libraries.last().expect("the runtime is always required")
    }

    /// The folders that each user unpacks for themselves.
    pub fn movable_folders(&self) -> Vec<PathBuf> {
        let of_windows = self.windows_sysroot.iter().flat_map(|sysroot| &sysroot.header_dirs).map(PathBuf::from);
        self.install.is_pinned.then(|| self.install.root.clone()).into_iter().chain(of_windows).collect()
    }

    /// Cargo goes by times. An upgrade backdates the files but not their folders, and a link that is switched to
    /// another install has a time of its own.
    pub fn folders_to_watch(&self) -> Vec<PathBuf> {
        let Rocm { install, compiler, include_dirs, .. } = self;
        let include_dirs = [&include_dirs[..], &[install.root.join("include")]].concat();
        let headers = include_dirs.iter().flat_map(|dir| HEADER_FOLDERS.map(|name| dir.join(name)));
        let target_of = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        let links = std::iter::successors(Some(install.root.clone()), target_of).filter(|path| path.is_symlink());
        headers.chain(links).chain([compiler.bitcode.clone(), compiler.resource_dir.join("include")]).collect()
    }

    /// What makes the compiler use the parts that we found, and so is needed for any HIP code.
    pub fn flags(&self, platform: &Platform) -> Result<Vec<String>> {
        // Without a version file in the root, clang assumes a HIP too old for its own headers.
        let mut args = vec![format!("--hip-version={}", self.install.version)];
        if !self.install.is_system {
            args.push(format!("--rocm-path={}", files::text(&self.install.root)?));
        }
        args.push(format!("--rocm-device-lib-path={}", files::text(&self.compiler.bitcode)?));
        if let Some(dir) = &self.gcc_dir {
            args.push(format!("--gcc-install-dir={}", files::text(dir)?));
        }
        if self.install.is_pinned && platform.is_windows() {
            // Its bitcode was made on Linux, and LLVM refuses to link two sizes of wchar_t. No kernel uses that type.
            args.extend(strings(["-Xarch_device", "-fno-short-wchar"]));
        } else if self.install.is_pinned {
            args.extend(pinned::LINUX.clang_flags(&self.install.root)?);
        }
        args.extend(platform.clang_flags());
        args.extend(self.windows_sysroot.iter().flat_map(WindowsSysroot::clang_flags));
        Ok(args)
    }

    /// What any compiler needs to read ROCm's headers. `-isystem` comes before the system's own folders, where a
    /// distribution's older ROCm may lie.
    pub fn header_flags(&self) -> Result<Vec<String>> {
        let mut flags = strings(["-DGGML_USE_HIP", "-D__HIP_PLATFORM_AMD__"]);
        for dir in &self.include_dirs {
            flags.extend(strings(["-isystem", files::text(dir)?]));
        }
        Ok(flags)
    }

    /// ROCm 7.2.0 is reported to run prompts three times slower without a lower unroll threshold. HIP's build
    /// number tells that release where the install records none.
    pub fn needs_unroll_workaround(&self) -> bool {
        let version = self.install.version;
        let has_its_build_number = (version.major, version.minor, version.patch) == (7, 2, 26015);
        self.release.as_ref().map_or(has_its_build_number, |release| release == "7.2.0")
    }
}
