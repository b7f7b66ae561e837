//! Everything that the build script tells Cargo.

use crate::engine::env::Env;
use crate::engine::error::Result;
use crate::engine::files;
use crate::engine::pipeline::Build;
use crate::engine::runner::Report;
use crate::engine::shipping::Export;
use crate::engine::sources::pinned;
use std::path::{Path, PathBuf};

/// A line break in a value would start an instruction of its own.
fn emit(key: &str, value: &str) {
    println!("cargo::{key}={}", value.replace(char::is_control, " "));
}

pub fn warn(text: &str) {
    emit("warning", text);
}

pub fn declare(env: &Env) {
    env.watched().iter().for_each(|name| emit("rerun-if-env-changed", name));
    emit("rustc-check-cfg", "cfg(hip_backend)");
    ["crates/ggml-hip-build/native", "vendor"].iter().for_each(|path| emit("rerun-if-changed", path));
}

pub fn describe(build: &Build, report: &Report) -> Result<()> {
    // Cargo would rerun us forever for a file that is missing.
    for file in report.system_files.iter().filter(|file| file.exists()) {
        emit("rerun-if-changed", files::text(file)?);
    }
    // Outputs too, so that a deleted dump or export is written again.
    let (isa, export) = (&build.settings.isa, build.settings.export.as_ref().map(Export::list_of_needs));
    for path in [&isa.patch, &isa.dump, &export].into_iter().flatten().filter(|path| path.exists()) {
        emit("rerun-if-changed", files::text(path)?);
    }
    link_ggml(build)?;
    link_gpu_libraries(build)?;
    build.system_libraries().iter().for_each(|name| emit("rustc-link-lib", &format!("dylib={name}")));
    if let Some(rocm) = build.backend.as_ref().map(|backend| &backend.rocm) {
        emit("rustc-cfg", "hip_backend");
        // An upgrade backdates the headers, but not their folder.
        emit("rerun-if-changed", files::text(&rocm.install.root.join("include/hip"))?);
        emit("rerun-if-changed", files::text(&rocm.compiler.bitcode)?);
    }
    if let Some(export) = &build.settings.export {
        warn(&format!(
            "exported to {}; {} lists what else to ship",
            export.dir.display(),
            export.list_of_needs().display()
        ));
    }
    set_run_path(build)?;
    tell_dependents(build)
}

fn metadata(key: &str, value: &str) {
    emit("metadata", &format!("{key}={value}"));
}

fn tell_dependents(build: &Build) -> Result<()> {
    metadata("root", files::text(&build.context.out_dir)?);
    metadata("include", files::text(&build.include_dir())?);
    metadata("lib_dir", files::text(&build.lib_dir())?);
    metadata("version", pinned("version"));
    metadata("defines", &build.settings.flags.abi_defines().join(","));
    metadata("targets", &build.gpu().targets().join(","));
    if let Some(backend) = &build.backend {
        metadata("rocm_lib_dir", files::text(backend.rocm.runtime().dir())?);
        metadata("rocm_version", &backend.rocm.install.version.to_string());
        let dirs: Result<Vec<_>> = build.run_path().into_iter().map(files::text).collect();
        metadata("rocm_rpath", &dirs?.join(":"));
    }
    Ok(())
}

fn link_ggml(build: &Build) -> Result<()> {
    let dir = build.lib_dir();
    emit("rustc-link-search", &format!("native={}", files::text(&dir)?));
    let (base, others) = build.plan.archives.split_last().expect("the base library is last");
    if build.settings.shared {
        build.plan.archives.iter().for_each(|archive| emit("rustc-link-lib", &format!("dylib={}", archive.name)));
        return Ok(());
    }
    others.iter().for_each(|archive| emit("rustc-link-lib", &format!("static={}", archive.name)));
    // rustc puts a `dylib` after every crate. Another crate's ggml is then linked first and clashes with ours,
    // where otherwise that crate would silently run on ours. The linker's errors show this file's name.
    let (name, platform) = ("ggml-hip-sys-cannot-share-a-program-with-another-ggml", &build.settings.platform);
    files::link(&platform.static_library(base.name), &dir.join(platform.static_library(name)))?;
    emit("rustc-link-lib", &format!("dylib={name}"));
    Ok(())
}

fn link_gpu_libraries(build: &Build) -> Result<()> {
    for (index, dir) in build.unusual_dirs().into_iter().enumerate() {
        // CUDA's stubs must stay off the loader's path.
        let link = build.context.out_dir.join(format!("gpu-{index}"));
        let dir = if dir.ends_with("stubs") { dir.into() } else { link_to(dir, &link) };
        emit("rustc-link-search", &format!("native={}", files::text(&dir)?));
    }
    for library in build.linked_gpu_libraries() {
        match library.file.file_name().and_then(|name| name.to_str()).filter(|name| !name.ends_with(".so")) {
            Some(file) => emit("rustc-link-lib", &format!("dylib:+verbatim={file}")),
            None => emit("rustc-link-lib", &format!("dylib={}", library.name)),
        }
    }
    Ok(())
}

/// Link arguments reach our own programs only, so dependents get the instruction to print for themselves.
fn set_run_path(build: &Build) -> Result<()> {
    let lib_dir = build.lib_dir();
    let mut dirs = build.run_path();
    if build.settings.shared && build.settings.platform.is_linux() {
        dirs.splice(0..0, [Path::new("$ORIGIN"), &lib_dir]);
    }
    let dirs: Vec<&str> = dirs.into_iter().map(files::text).collect::<Result<_>>()?;
    // The linker's driver splits its argument at commas, and the loader a run path at colons.
    let (unusable, usable): (Vec<&str>, Vec<&str>) = dirs.iter().partition(|dir| dir.contains([',', ':']));
    unusable.iter().for_each(|dir| warn(&format!("{dir} cannot be a run path; put it in LD_LIBRARY_PATH")));
    let argument = (!usable.is_empty()).then(|| format!("-Wl,-rpath,{}", usable.join(":")));
    argument.iter().for_each(|argument| emit("rustc-link-arg", argument));
    metadata("set_run_path", &argument.map(|argument| format!("cargo::rustc-link-arg={argument}")).unwrap_or_default());
    Ok(())
}

/// `cargo run` and `cargo test` put search folders on the loader's path only if they lie in the target
/// folder. A link there lets a dependent start even where ROCm is unknown to the loader.
fn link_to(dir: &Path, link: &Path) -> PathBuf {
    let _ = std::fs::remove_file(link);
    #[cfg(unix)]
    if std::os::unix::fs::symlink(dir, link).is_ok() {
        return link.into();
    }
    dir.into()
}
