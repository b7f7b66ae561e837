//! Finds the CUDA toolkit for `HIP_PLATFORM=nvidia`, the same build in ggml's CUDA mode.
//! `docs/nvidia.md` describes it.

#[cfg(all(test, unix))]
mod tests;

use crate::config::nvidia_settings::{self, Archs, HOW_TO_NAME_ARCHS, NvidiaSettings};
use crate::config::platform::Platform;
use crate::config::settings::Settings;
use crate::toolchain::rocm::parts::{Library, shared_library_in};
use crate::util::error::{Error, Result};
use crate::util::files;
use crate::util::system::System;
use crate::util::tool::{Tool, output_of};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What nvcc runs, under its toolkit's root.
const PARTS: &[&str] = &["bin/cudafe++", "bin/fatbinary", "bin/ptxas", "nvvm/bin/cicc", "nvvm/libdevice/*.bc"];

/// A CUDA toolkit, and the chips that it builds for.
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
    pub fn find(nvidia: &NvidiaSettings, settings: &Settings, system: &System, cxx: &Tool) -> Result<Cuda> {
        refuse_what_needs_rocm(settings)?;
        let mut nvcc = Tool { env: nvidia.env.clone(), ..Tool::new(find_nvcc(nvidia, system)?) };
        let banner = output_of(nvcc.command().arg("--version"))?;
        let version = parse_version(&banner).ok_or_else(|| {
            Error::new(format!("{} is not nvcc; it says:\n{}", nvcc.program.display(), banner.trim()))
        })?;
        let known = output_of(nvcc.command().arg("--list-gpu-code"))?;
        let archs = resolve(&nvidia.archs, &Vec::from_iter(known.split_whitespace()), &settings.platform, system)?;

        nvcc.args = vec![format!("-ccbin={}", files::text(&cxx.program)?)];
        let steps = output_of(nvcc.command().args(["--dryrun", "-x", "cu", "-c", "empty.cu"]))?;
        let value = |name: &str| steps.lines().find_map(|line| line.strip_prefix(&format!("#$ {name}=")));
        let roots = [value("TOP").map(PathBuf::from), nvcc.program.ancestors().nth(2).map(PathBuf::from)];
        let parts = roots.iter().flatten().flat_map(|root| PARTS.iter().flat_map(|part| files::matching(root, part)));
        nvcc.support_files = parts.chain([cxx.program.clone()]).collect();

        let named = value("LIBRARIES").and_then(shlex::split).unwrap_or_default();
        let named = named.iter().filter_map(|word| Path::new(word.strip_prefix("-L")?).canonicalize().ok());
        let mut dirs: Vec<PathBuf> = named.collect();
        dirs.push(system.path(&format!("usr/lib/{}-linux-gnu", settings.platform.arch())));
        // Stubs only serve to link, so a real library comes first.
        dirs.sort_by_key(|dir| dir.ends_with("stubs"));
        let names =
            [settings.rocblas.then_some("cublas"), Some("cudart"), settings.options.uses_vmm().then_some("cuda")];
        let libraries = names.into_iter().flatten().map(|name| library(name, &dirs)).collect::<Result<_>>()?;
        Ok(Cuda { nvcc, version, archs, libraries })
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

/// `known` lists the chips that this nvcc can build for.
fn resolve(archs: &Archs, known: &[&str], platform: &Platform, system: &System) -> Result<Vec<String>> {
    let names = match archs {
        Archs::Named(names) => names.clone(),
        _ => gpus(system).filter(|gpus| !gpus.is_empty() && !platform.is_cross()).ok_or_else(|| {
            Error::new("no chip to build for: nvidia-smi lists no GPU of the target machine").fix(HOW_TO_NAME_ARCHS)
        })?,
    };
    match names.iter().find(|name| !known.contains(&name.trim_end_matches('a'))) {
        Some(name) => Err(Error::unknown_value("GGML_HIP_ARCHS", name, known)),
        None => Ok(names.into_iter().collect()),
    }
}

fn gpus(system: &System) -> Option<BTreeSet<String>> {
    let mut command = Command::new(system.which("nvidia-smi")?);
    let listing = output_of(command.args(["--query-gpu=compute_cap", "--format=csv,noheader"])).ok()?;
    Some(listing.split_whitespace().filter_map(nvidia_settings::arch_named).collect())
}
