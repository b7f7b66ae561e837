//! Says what an export needs besides its own files.

use super::super::pipeline::Build;
use super::super::sources::pinned;
use super::super::tool::output_of;
use super::modules::Layout;
use std::path::Path;
use std::process::Command;

/// Parts of glibc, which cannot be shipped, and our own.
const NOT_LISTED: &[&str] = &["libc.", "libm.", "libdl.", "librt.", "libpthread.", "libggml", "/"];

/// `backend` is the linked library that holds the GPU backend.
pub fn describe(build: &Build, backend: &Path, layout: Layout) -> String {
    let settings = &build.settings;
    let targets = match &build.gpu().targets()[..] {
        [] => "the CPU only".into(),
        targets => format!("{}, with the kernel set `{}`", targets.join(", "), settings.kernels),
    };
    let mut lines = vec![format!("ggml {} for {targets}.", pinned("version")), "The user's machine needs:".into()];
    let mut need = |text: String| lines.push(format!("- {text}"));
    match layout {
        Layout::Plugin => need(format!("a program with ggml {} as shared libraries", pinned("version"))),
        _ => need(format!("a CPU of the level `{}`", settings.cpu.name)),
    }
    if let Some(rocm) = build.backend.as_ref().map(|backend| &backend.rocm) {
        let major = rocm.install.version.major;
        let runtime = match settings.platform.is_windows() {
            true => format!("amdhip64_{major}.dll, which AMD's driver installs"),
            false => format!("the amdgpu driver, and HIP {major} with its libamd_comgr"),
        };
        let optional = if settings.runtime_loading { "only to use a GPU: " } else { "" };
        need(format!("{optional}{runtime}"));
        if settings.rocblas {
            let optional = if settings.runtime_loading { "optionally: " } else { "" };
            need(format!("{optional}hipBLAS and rocBLAS of ROCm {major}, with the folder rocblas/library"));
        }
    }
    if build.cuda.is_some() {
        need("NVIDIA's driver".into());
    }
    if settings.platform.is_msvc() && !settings.platform.has_static_c_runtime {
        need("the Visual C++ runtime".into());
    } else if settings.platform.is_mingw() {
        need("MinGW's DLLs of the C++ library, libgcc and threads".into());
    } else if settings.platform.is_linux() {
        need("a C library at least as new as the one that this was built with".into());
        let loaded = if settings.platform.is_cross() { Vec::new() } else { loaded_libraries(backend) };
        if !loaded.is_empty() {
            need("these libraries, installed or copied beside ours:".into());
            lines.extend(loaded.iter().map(|library| format!("    {library}")));
        }
    }
    lines.join("\n") + "\n"
}

/// Each with the place where this machine has it.
fn loaded_libraries(file: &Path) -> Vec<String> {
    let listing = output_of(Command::new("ldd").arg(file)).unwrap_or_default();
    let libraries = listing.lines().filter_map(|line| line.trim().split_once(" => "));
    let listed = libraries.filter(|(name, _)| !NOT_LISTED.iter().any(|start| name.starts_with(start)));
    listed.map(|(name, place)| format!("{name} ({})", place.rsplit_once(" (").map_or(place, |parts| parts.0))).collect()
}
