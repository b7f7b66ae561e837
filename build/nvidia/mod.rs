//! `HIP_PLATFORM=nvidia`: the same build with nvcc, in ggml's CUDA mode. `docs/nvidia.md` describes it.

pub mod archs;
pub mod jobs;

use super::env::Env;
use super::error::{Error, Result};
use super::files;
use super::plan::generated::EMPTY;
use super::rocm::parts::{Library, shared_library_in};
use super::settings::Settings;
use super::system::System;
use super::tool::{Tool, output_of};
use archs::Archs;
use std::path::{Path, PathBuf};

/// What nvcc runs, under its toolkit's root.
const PARTS: &[&str] = &["bin/cudafe++", "bin/fatbinary", "bin/ptxas", "nvvm/bin/cicc", "nvvm/libdevice/*.bc"];

#[derive(Debug, Clone)]
pub struct NvidiaSettings {
    pub archs: Archs,
    /// The variable that names nvcc, and the program.
    compiler: Option<(&'static str, PathBuf)>,
    /// The variables through which nvcc itself takes flags.
    env: Vec<(String, Option<String>)>,
}

impl NvidiaSettings {
    /// `None` on AMD's platform.
    pub fn read(env: &Env) -> Result<Option<NvidiaSettings>> {
        let platforms = [("amd", false), ("nvidia", true), ("hcc", false), ("nvcc", true)];
        if env.choice("HIP_PLATFORM", &platforms)? != Some(true) {
            return Ok(None);
        }
        let mut compiler = env.path("CUDACXX")?.map(|path| ("CUDACXX", path));
        for variable in ["CUDA_PATH", "CUDA_HOME"] {
            compiler = compiler.or(env.path(variable)?.map(|root| (variable, root.join("bin/nvcc"))));
        }
        let passed_on = |name: &str| Ok((name.into(), env.text(name)?.map(String::from)));
        Ok(Some(NvidiaSettings {
            archs: Archs::read(env)?,
            compiler,
            env: ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"].into_iter().map(passed_on).collect::<Result<_>>()?,
        }))
    }
}

/// The CUDA half of a build.
#[derive(Debug, Clone)]
pub struct Cuda {
    pub nvcc: Tool,
    pub version: (u32, u32),
    /// Such as `sm_90`.
    pub archs: Vec<String>,
    /// In link order.
    pub libraries: Vec<Library>,
}

impl Cuda {
    /// `None` if the settings ask for no GPU.
    pub fn find(nvidia: &NvidiaSettings, settings: &Settings, system: &System, host: &Tool) -> Result<Option<Cuda>> {
        if nvidia.archs == Archs::None {
            return Ok(None);
        }
        refuse_what_needs_rocm(settings)?;
        let mut nvcc = Tool { env: nvidia.env.clone(), ..Tool::new(find_nvcc(nvidia, system)?) };
        let banner = output_of(nvcc.command().arg("--version"))?;
        let version = parse_version(&banner).ok_or_else(|| {
            Error::new(format!("{} is not nvcc; it says:\n{}", nvcc.program.display(), banner.trim()))
        })?;
        let known = output_of(nvcc.command().arg("--list-gpu-code"))?;
        let archs = nvidia.archs.resolve(&Vec::from_iter(known.split_whitespace()), &settings.platform, system)?;

        nvcc.args = vec![format!("-ccbin={}", files::text(&host.program)?)];
        let steps = output_of(nvcc.command().args(["--dryrun", "-x", "cu", "-c", EMPTY]))?;
        let value = |name: &str| steps.lines().find_map(|line| line.strip_prefix(&format!("#$ {name}=")));
        let roots = [value("TOP").map(PathBuf::from), nvcc.program.ancestors().nth(2).map(PathBuf::from)];
        let parts = roots.iter().flatten().flat_map(|root| PARTS.iter().flat_map(|part| files::matching(root, part)));
        nvcc.support_files = parts.chain([host.program.clone()]).collect();

        let named = value("LIBRARIES").and_then(shlex::split).unwrap_or_default();
        let named = named.iter().filter_map(|word| Path::new(word.strip_prefix("-L")?).canonicalize().ok());
        let mut dirs: Vec<PathBuf> = named.collect();
        dirs.push(system.path(&format!("usr/lib/{}-linux-gnu", settings.platform.arch())));
        // Stubs only serve to link, so a real library comes first.
        dirs.sort_by_key(|dir| dir.ends_with("stubs"));
        let names = [settings.rocblas.then_some("cublas"), Some("cudart"), jobs::uses_vmm(settings).then_some("cuda")];
        let libraries = names.into_iter().flatten().map(|name| library(name, &dirs)).collect::<Result<_>>()?;
        Ok(Some(Cuda { nvcc, version, archs, libraries }))
    }
}

fn refuse_what_needs_rocm(settings: &Settings) -> Result<()> {
    let parts = [
        (settings.runtime_loading, "the feature `runtime-loading`"),
        (settings.options.rccl, "RCCL"),
        (!settings.platform.is_linux(), "a target other than Linux"),
    ];
    match parts.iter().find(|(is_wanted, _)| *is_wanted) {
        Some((_, part)) => Err(Error::new(format!("HIP_PLATFORM=nvidia cannot be combined with {part}"))
            .fix("build without one or the other")),
        None => Ok(()),
    }
}

fn find_nvcc(nvidia: &NvidiaSettings, system: &System) -> Result<PathBuf> {
    if let Some((variable, program)) = &nvidia.compiler {
        return system.which(program).ok_or_else(|| {
            Error::new(format!("{variable}: {} is not a program", program.display()))
                .fix(format!("correct or unset {variable}"))
        });
    }
    let places = ["nvcc".into(), system.path("usr/local/cuda/bin/nvcc"), system.path("opt/cuda/bin/nvcc")];
    places.iter().find_map(|place| system.which(place)).ok_or_else(|| {
        Error::new("HIP_PLATFORM=nvidia, but no nvcc was found")
            .tried(["nvcc on PATH"])
            .tried(places[1..].iter().map(|place| place.display()))
            .fix("install the CUDA toolkit, or set CUDA_PATH to it")
    })
}

fn parse_version(banner: &str) -> Option<(u32, u32)> {
    let (major, minor) = banner.split_once("release ")?.1.split(',').next()?.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

fn library(name: &'static str, dirs: &[PathBuf]) -> Result<Library> {
    let file = dirs.iter().find_map(|dir| shared_library_in(dir, name));
    file.map(|file| Library { name, file }).ok_or_else(|| {
        Error::new(format!("the library lib{name}.so was not found"))
            .tried(dirs.iter().map(|dir| dir.display()))
            .fix("install the whole CUDA toolkit; with GGML_HIP_BLAS=builtin, only cuBLAS's headers are needed")
    })
}
