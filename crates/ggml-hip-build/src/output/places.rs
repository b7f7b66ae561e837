//! The folders of the build machine that a program remembers. They are kept out of the cached objects, which therefore
//! serve every user and project.

use crate::config::settings::Settings;
use crate::plan::generated::c_string;
use crate::toolchain::gpu::Toolchain;
use crate::util::error::Result;
use crate::util::files;
use crate::util::tool::output_of;
use std::path::Path;

/// Returns the object that defines them.
pub fn embed(settings: &Settings, toolchain: &Toolchain, work_dir: &Path) -> Result<String> {
    // A bundle has a runtime of its own.
    let runtime = toolchain.gpu.rocm().and_then(|rocm| rocm.pinned_runtime.as_deref()).filter(|_| !settings.is_bundle);
    let places = [
        ("toolchain_runtime", runtime.map(files::text).transpose()?.unwrap_or_default()),
        ("host_module_dir", settings.host.as_ref().map_or("", |host| &host.module_dir)),
    ];
    let (source, object) = ("objects/places.c", "objects/places.o");
    let define = |(name, path)| format!("const char ggml_hip_{name}[] = {};\n", c_string(path));
    files::write(&work_dir.join(source), places.map(define).concat())?;
    output_of(toolchain.cpu.c.command().args(["-c", source, "-o", object]).current_dir(work_dir))?;
    Ok(object.into())
}
