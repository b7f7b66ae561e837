//! Generates the constants that tell a program how it was built.

use crate::engine::error::Result;
use crate::engine::files;
use crate::engine::pipeline::Context;
use crate::engine::plan::Gpu;
use crate::engine::settings::Settings;
use crate::engine::sources::pinned;

pub fn write(context: &Context, settings: &Settings, gpu: Gpu, patched: &[String]) -> Result<()> {
    let targets = gpu.targets();
    let backend = if let Gpu::Amd(backend) = gpu { Some(backend) } else { None };
    let rocm = backend.map(|backend| backend.rocm.install.version.to_string());
    let kernels = if targets.is_empty() { "none".into() } else { settings.kernels.to_string() };
    // Debug formatting yields Rust literals, escaped.
    let constants = [
        ("TARGETS: &[&str]", format!("&{targets:?}")),
        ("GGML_VERSION: &str", format!("{:?}", pinned("version"))),
        ("ROCM_VERSION: Option<&str>", format!("{rocm:?}")),
        ("KERNELS: &str", format!("{kernels:?}")),
        ("CPU_LEVEL: &str", format!("{:?}", settings.cpu.name)),
        ("PATCHED: &[&str]", format!("&{patched:?}")),
        ("SHARED: bool", format!("{}", settings.shared)),
        ("RUNTIME_LOADING: bool", format!("{}", backend.is_some() && settings.runtime_loading)),
        ("LINKS_ROCBLAS: bool", format!("{}", backend.is_some() && settings.rocblas)),
    ];
    let text = constants.map(|(name, value)| format!("pub const {name} = {value};\n")).concat();
    files::write(&context.out_dir.join("built.rs"), text)
}
