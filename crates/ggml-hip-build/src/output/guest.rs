//! What makes whisper.cpp run on another host's ggml.

use crate::config::settings::Settings;
use crate::ggml::cpu_files::TERMINATE_HANDLER;
use crate::toolchain::gpu::{Gpu, Toolchain};
use crate::util::error::Result;
use crate::util::files;
use crate::util::tool::output_of;
use std::path::Path;

/// Returns the names of the copies. With all of them in the program, the linker has no need of whisper.cpp's own ggml.
pub fn copy_hosts_ggml(settings: &Settings, toolchain: &Toolchain, lib_dir: &Path) -> Result<Vec<String>> {
    let guests = settings.host.iter().flat_map(|host| &host.whisper);
    let is_registry = |library: &Path| library.file_stem().is_some_and(|name| name == "libggml" || name == "ggml");
    let mut names = Vec::new();
    for library in guests.flat_map(|guest| &guest.ggml_libraries) {
        // A build with a GPU backend has the registry itself, with a lock.
        if is_registry(library) && !matches!(toolchain.gpu, Gpu::None) {
            continue;
        }
        let name = format!("ggml-of-host-{}", names.len());
        let copy = lib_dir.join(settings.platform.static_library(&name));
        files::copy(library, &copy)?;
        // Nothing refers to it, so the host alone would not link it either.
        if settings.platform.is_linux() {
            output_of(toolchain.cpu.archiver.command().arg("ds").arg(copy).arg(format!("{TERMINATE_HANDLER}.o")))?;
        }
        names.push(name);
    }
    Ok(names)
}
