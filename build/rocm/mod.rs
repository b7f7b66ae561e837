//! Finds ROCm, part by part. `docs/install.md` gives the order.

pub mod compiler;
pub mod install;
pub mod parts;
pub mod version;

use super::env::Env;
use super::error::{Error, Result, Warnings};
use super::settings::Settings;
use super::system::System;
use super::targets::Target;
use compiler::Compiler;
use install::Install;
use parts::Library;
use std::path::PathBuf;

#[derive(Debug, Clone, Default)]
pub struct RocmSettings {
    pub compiler: Option<PathBuf>,
    /// The variable that won, and its value.
    pub root: Option<(&'static str, PathBuf)>,
    pub bitcode: Option<(&'static str, Vec<PathBuf>)>,
    pub prefixes: Vec<PathBuf>,
    pub cmake_prefixes: Vec<PathBuf>,
}

impl RocmSettings {
    pub fn read(env: &Env, warnings: &Warnings) -> Result<RocmSettings> {
        // hipcc reads these for itself.
        ["HIP_CLANG_PATH", "HIPCC_COMPILE_FLAGS_APPEND"].iter().for_each(|name| env.watch(name));
        let compiler = match env.text("HIPCC")? {
            Some(text) if text.contains(['/', '\\']) => Some(env.absolute("HIPCC", text)?),
            name => name.map(PathBuf::from),
        };
        let mut bitcode = None;
        for variable in ["DEVICE_LIB_PATH", "HIP_DEVICE_LIB_PATH"] {
            bitcode = Some((variable, env.paths(variable)?)).filter(|(_, dirs)| !dirs.is_empty()).or(bitcode);
        }
        // Not ours to refuse: other projects may rely on relative entries.
        let cmake_prefixes = std::env::split_paths(env.unwatched("CMAKE_PREFIX_PATH").unwrap_or_default());
        Ok(RocmSettings {
            compiler,
            root: read_root(env, warnings)?,
            bitcode,
            prefixes: env.paths("GGML_HIP_PREFIXES")?,
            cmake_prefixes: cmake_prefixes.filter(|prefix| prefix.is_absolute()).collect(),
        })
    }

    pub fn names_an_install(&self) -> bool {
        self.root.is_some() || self.compiler.is_some() || !self.prefixes.is_empty()
    }
}

fn read_root(env: &Env, warnings: &Warnings) -> Result<Option<(&'static str, PathBuf)>> {
    // Guides from before ROCm 6 set HIP_PATH to a `hip` folder that no longer exists.
    let hip = env.path("HIP_PATH")?.map(|path| match path.parent() {
        Some(parent) if path.ends_with("hip") && version::Version::in_prefix(&path).is_none() => parent.into(),
        _ => path,
    });
    let Some(rocm) = env.path("ROCM_PATH")? else { return Ok(hip.map(|path| ("HIP_PATH", path))) };
    if let Some(hip) = hip.filter(|hip| hip.canonicalize().ok() != rocm.canonicalize().ok()) {
        let (rocm, hip) = (rocm.display(), hip.display());
        warnings.add(format!(
            "ROCM_PATH ({rocm}) and HIP_PATH ({hip}) name different installs; using ROCM_PATH for everything"
        ));
    }
    Ok(Some(("ROCM_PATH", rocm)))
}

#[derive(Debug, Clone)]
pub struct Rocm {
    pub install: Install,
    pub compiler: Compiler,
    pub release: Option<String>,
    pub gcc_dir: Option<PathBuf>,
    /// Without the system's folder, which must keep its place at the end of the search order.
    pub include_dirs: Vec<PathBuf>,
    /// In link order; the HIP runtime is last.
    pub libraries: Vec<Library>,
}

impl Rocm {
    pub fn complete(
        install: Install,
        compiler: Compiler,
        targets: &[Target],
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
            libraries.push(parts::library(&install, name, platform, targets, warnings).map_err(advise)?);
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
            install,
            compiler,
            include_dirs,
            libraries,
        })
    }

    pub fn runtime(&self) -> &Library {
        self.libraries.last().expect("the runtime is always required")
    }

    /// Reported to run prompts three times slower without a lower unroll threshold. HIP's build number tells
    /// that release where the install records none.
    pub fn needs_unroll_workaround(&self) -> bool {
        let version = self.install.version;
        let has_its_build_number = (version.major, version.minor, version.patch) == (7, 2, 26015);
        self.release.as_ref().map_or(has_its_build_number, |release| release == "7.2.0")
    }
}
