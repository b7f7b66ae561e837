//! The build's part in `cargo ggml-hip bundle`: it refuses what could not be shipped, and records what must go along.

use crate::config::platform::Platform;
use crate::config::settings::Settings;
use crate::ggml::tree::Tree;
use crate::output::instructions::Instructions;
use crate::toolchain::gpu::Toolchain;
use crate::toolchain::rocm::compiler::Compiler;
use crate::util::error::{Error, Result};
use crate::util::files;
use std::path::Path;

/// In the build's output folder. It holds the licences of what is linked in, and `RECORD`.
pub const DIR: &str = "for-bundle";
/// Lines of `key=value`. Other releases of the command read them too, so keys are only ever added.
pub const RECORD: &str = "record.txt";

/// Fails now for what would fail after the long build.
pub fn check(settings: &Settings, toolchain: &Toolchain) -> Result<()> {
    let refuse = |why: &str, fix: &str| Err(Error::new(format!("this program cannot be bundled: {why}")).fix(fix));
    if !settings.is_bundle {
        Ok(())
    } else if !settings.platform.is_linux() && !settings.platform.is_msvc() {
        refuse("bundles are for Linux, and for Windows with MSVC", "give --target x86_64-pc-windows-msvc")
    } else if settings.platform.is_windows() && toolchain.gpu.rocm().is_some_and(|rocm| rocm.has_rocblas) {
        refuse("a bundle for Windows has the built-in BLAS", "leave out --rocblas")
    } else if toolchain.gpu.rocm().is_none() {
        let why = format!("it has no HIP backend ({})", toolchain.origin);
        refuse(&why, "name the chips, as in GGML_HIP_ARCHS=rdna2,rdna3,rdna3.5,rdna4")
    } else if toolchain.gpu.rocm().is_some_and(|rocm| !rocm.is_loaded_at_run_time) {
        let fix = "turn on the feature `runtime-loading` of ggml-hip-sys, ggml-hip-whisper or ggml-hip-llama";
        refuse("it is linked to ROCm, and would not start where that cannot be loaded", fix)
    } else if settings.has_shared_ggml() {
        refuse("its ggml is a shared library", "turn off the feature `shared`, `dynamic-link` or `dynamic-backends`")
    } else {
        Ok(())
    }
}

pub fn write(settings: &Settings, tree: &Tree, toolchain: &Toolchain, work_dir: &Path, out_dir: &Path) -> Result<()> {
    let (dir, gpu) = (out_dir.join(DIR), &toolchain.gpu);
    let Some(rocm) = gpu.rocm().filter(|_| settings.is_bundle) else { return files::remove_dir(&dir) };
    let mut record = format!("targets={}\nhip={}\n", gpu.targets().join(","), rocm.install.version);
    let (levels, instructions) = Instructions { settings, tools: &toolchain.cpu, work_dir }.describe()?;
    record += &format!("cpu={levels}\ninstructions={}\n", instructions.join(", "));
    let Platform { target, has_static_c_runtime, .. } = &settings.platform;
    record += &format!("system={target}\nstatic-c-runtime={has_static_c_runtime}\n");
    record += &format!("root={}\n", files::text(&rocm.install.root)?);
    let Compiler { clang, bitcode, .. } = &rocm.compiler;
    record += &format!("clang={}\nbitcode={}\n", files::text(clang)?, files::text(bitcode)?);
    for library in &rocm.libraries {
        record += &format!("{}={}\n", library.name, files::text(&library.file)?);
    }
    let mut contents = files::Contents::from([(RECORD.into(), record.into())]);
    contents.insert("ggml-hip-sys".into(), include_bytes!("../../LICENSE").into());
    contents.insert("ggml".into(), tree.licence());
    files::mirror(&contents, &dir)
}
