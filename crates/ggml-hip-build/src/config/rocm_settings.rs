//! The variables that say where ROCm is.

use crate::config::cache_settings::user_cache_dir;
use crate::util::env::Env;
use crate::util::error::{Result, Warnings};
use std::path::PathBuf;

#[derive(Debug, Clone, Default)]
pub struct RocmSettings {
    /// Each of these three has the variable that won, and its value.
    pub compiler: Option<(&'static str, PathBuf)>,
    pub root: Option<(&'static str, PathBuf)>,
    pub bitcode: Option<(&'static str, Vec<PathBuf>)>,
    pub prefixes: Vec<PathBuf>,
    pub cmake_prefixes: Vec<PathBuf>,
    /// Where `cargo ggml-hip setup` puts the pinned toolchain.
    pub user_cache_dir: Option<PathBuf>,
    /// Whether rocBLAS was asked for by name, and not only by the default feature.
    pub insists_on_rocblas: bool,
}

impl RocmSettings {
    pub fn read(env: &Env, warnings: &Warnings) -> Result<RocmSettings> {
        // hipcc and clang read these for themselves.
        ["HIP_CLANG_PATH", "CCC_OVERRIDE_OPTIONS"].iter().for_each(|name| env.watch(name));
        let mut compiler = None;
        for variable in ["HIPCC", "HIPCXX"] {
            compiler = match (compiler, env.text(variable)?) {
                (None, Some(text)) if text.contains(['/', '\\']) => Some((variable, env.absolute(variable, text)?)),
                (None, name) => name.map(|name| (variable, name.into())),
                (found, _) => found,
            };
        }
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
            user_cache_dir: user_cache_dir(env),
            insists_on_rocblas: env.text("GGML_HIP_BLAS")?.is_some_and(|it| it.eq_ignore_ascii_case("rocblas")),
        })
    }

    pub fn names_an_install(&self) -> bool {
        self.root.is_some() || self.compiler.is_some() || !self.prefixes.is_empty()
    }
}

fn read_root(env: &Env, warnings: &Warnings) -> Result<Option<(&'static str, PathBuf)>> {
    // Guides from before ROCm 6 set HIP_PATH to a `hip` folder that no longer exists.
    let hip = env.path("HIP_PATH")?.map(|path| match path.parent() {
        Some(parent) if path.ends_with("hip") && !path.join("include/hip/hip_version.h").is_file() => parent.into(),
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
