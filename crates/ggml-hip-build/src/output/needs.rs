//! Says what an export needs besides its own files.

use crate::config::kernels::KernelSet;
use crate::config::settings::{Layout, Settings};
use crate::toolchain::gpu::Gpu;
use crate::util::tool::loaded_libraries;
use std::path::Path;

/// Parts of glibc, which cannot be shipped, and our own.
const NOT_LISTED: &[&str] = &["libc.", "libm.", "libdl.", "librt.", "libpthread.", "libggml", "/"];

/// `backend` is the linked library that holds the GPU backend.
pub fn describe(
    settings: &Settings,
    kernels: &KernelSet,
    version: &str,
    gpu: &Gpu,
    backend: &Path,
    layout: Layout,
) -> String {
    let targets = match &gpu.targets()[..] {
        [] => "the CPU only".into(),
        targets => format!("{}, with the kernel set `{kernels}`", targets.join(", ")),
    };
    let mut lines = vec![format!("ggml {version} for {targets}."), "The user's machine needs:".into()];
    let mut need = |text: String| lines.push(format!("- {text}"));
    match layout {
        Layout::Plugin => need(format!("a program with ggml {version} as shared libraries")),
        _ => need(format!("a CPU of the level `{}`", settings.cpu.name)),
    }
    if let Some(rocm) = gpu.rocm() {
        let major = rocm.install.version.major;
        let runtime = match settings.platform.is_windows() {
            true if rocm.is_loaded_at_run_time => "AMD's graphics driver, with HIP 6.1 or later".into(),
            true => format!("amdhip64_{major}.dll, which AMD's driver installs"),
            false => format!("the amdgpu driver, and HIP {major} with its libamd_comgr"),
        };
        let optional = if rocm.is_loaded_at_run_time { "only to use a GPU: " } else { "" };
        need(format!("{optional}{runtime}"));
        if rocm.has_rocblas {
            let optional = if rocm.is_loaded_at_run_time { "optionally: " } else { "" };
            need(format!("{optional}hipBLAS and rocBLAS of ROCm {major}, with the folder rocblas/library"));
        }
    }
    if let Gpu::Nvidia(_) = gpu {
        need("NVIDIA's driver".into());
    }
    if settings.platform.is_msvc() && !settings.platform.has_static_c_runtime {
        need("the Visual C++ runtime".into());
    } else if settings.platform.is_mingw() {
        need("MinGW's DLLs of the C++ library, libgcc and threads".into());
    } else if settings.platform.is_linux() {
        need("a C library at least as new as the one that this was built with".into());
        let mut loaded = if settings.platform.is_cross() { Vec::new() } else { loaded_libraries(backend) };
        loaded.retain(|(name, _)| !NOT_LISTED.iter().any(|start| name.starts_with(start)));
        if !loaded.is_empty() {
            need("these libraries, installed or copied beside ours:".into());
            lines.extend(loaded.iter().map(|(name, place)| format!("    {name} ({})", place.display())));
        }
    }
    lines.join("\n") + "\n"
}
