//! What a build is, as its caller may know it.

use crate::config::kernels::KernelSet;
use crate::config::settings::{GpuSettings, Settings};
use crate::ggml::tree::Tree;
use crate::toolchain::gpu::Gpu;
use crate::util::system::System;
use crate::util::tool::strings;
use std::path::PathBuf;

/// What a build holds. It is known before anything long is compiled, so bindings and constants can be written first.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Description {
    /// The target IDs that it has code for, such as `gfx1103`. There are none without a GPU backend.
    pub targets: Vec<String>,
    /// The version of the HIP headers, such as `6.4.43484`, if the build is for AMD's GPUs.
    pub hip_version: Option<String>,
    /// Whether `HIP_PLATFORM` is `nvidia`. ggml's headers are then read without `GGML_USE_HIP`.
    pub is_for_nvidia: bool,
    /// The kernel set, as `GGML_HIP_KERNELS` spells it, or `none` without a GPU backend.
    pub kernels: String,
    /// The instructions of the CPU backend, as `GGML_HIP_CPU` spells them.
    pub cpu_level: &'static str,
    /// The files whose code comes from edited assembly, as in `scale.cu (gfx1100)`.
    pub patched: Vec<String>,
    /// The defines that every user of ggml's headers needs, such as `GGML_MAX_NAME=128`.
    pub abi_defines: Vec<String>,
    /// Whether the libraries are shared ones.
    pub shared: bool,
    /// Whether ROCm's libraries are looked for when the program starts.
    pub runtime_loading: bool,
    /// Whether hipBLAS and rocBLAS can be used.
    pub rocblas: bool,
    /// For bindgen: the folder of the libclang that came with the HIP compiler, and that of its own headers.
    pub libclang: Option<(PathBuf, PathBuf)>,
    /// The command that installs a libclang on this system.
    pub how_to_install_libclang: &'static str,
}

impl Description {
    pub(crate) fn new(
        settings: &Settings,
        gpu: &Gpu,
        kernels: &KernelSet,
        patched: Vec<String>,
        system: &System,
    ) -> Description {
        let compiler = gpu.rocm().map(|rocm| &rocm.compiler);
        Description {
            targets: gpu.targets(),
            hip_version: gpu.rocm().map(|rocm| rocm.install.version.to_string()),
            is_for_nvidia: matches!(settings.gpu, GpuSettings::Nvidia(_)),
            kernels: if let Gpu::None = gpu { "none".into() } else { kernels.to_string() },
            cpu_level: settings.cpu.name,
            patched,
            abi_defines: strings(settings.flags.abi_defines()),
            shared: settings.shared,
            runtime_loading: gpu.rocm().is_some_and(|rocm| rocm.is_loaded_at_run_time),
            rocblas: gpu.rocm().is_some_and(|rocm| rocm.has_rocblas),
            libclang: compiler
                .and_then(|compiler| Some((compiler.libclang_dir()?, compiler.resource_dir.join("include")))),
            how_to_install_libclang: system.distribution().install_libclang(),
        }
    }

    /// The text of `ggml_hip_report_build`.
    pub(crate) fn for_report(&self, settings: &Settings, tree: &Tree) -> String {
        let mut facts = vec![
            ("version", env!("CARGO_PKG_VERSION").into()),
            ("ggml", tree.version().into()),
            ("tree_listed", tree.listed.is_some().to_string()),
            ("kernels", self.kernels.clone()),
            ("cpu_level", if settings.host.is_some() { "host" } else { self.cpu_level }.into()),
            ("links_rocblas", self.rocblas.to_string()),
            ("runtime_loading", self.runtime_loading.to_string()),
            ("shared", settings.has_shared_ggml().to_string()),
        ];
        facts.extend(tree.carrier().map(|carrier| ("tree", carrier)));
        facts.extend(self.hip_version.iter().map(|version| ("rocm", version.clone())));
        facts.extend(self.targets.iter().map(|target| ("targets", target.clone())));
        facts.extend(self.patched.iter().map(|file| ("patched", file.clone())));
        facts.iter().map(|(key, value)| format!("{key}={value}\n")).collect()
    }
}
