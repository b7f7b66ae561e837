//! Everything that the build script tells Cargo.

use crate::engine::env::Env;
use crate::engine::error::Result;
use crate::engine::files;
use crate::engine::pipeline::Build;
use crate::engine::rocm::Rocm;
use crate::engine::runner::Report;
use crate::engine::sources::pinned;
use crate::engine::targets::id::joined;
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
    ["native", "vendor"].iter().for_each(|path| emit("rerun-if-changed", path));
}

pub fn describe(build: &Build, report: &Report) -> Result<()> {
    // Cargo would rerun us forever for a file that is missing.
    for file in report.system_files.iter().filter(|file| file.exists()) {
        emit("rerun-if-changed", files::text(file)?);
    }
    if let Some(dir) = &build.settings.isa.patch {
        emit("rerun-if-changed", files::text(dir)?);
    }
    emit("rustc-link-search", &format!("native={}", files::text(&build.lib_dir())?));
    build.plan.archives.iter().for_each(|archive| emit("rustc-link-lib", &format!("static={}", archive.name)));
    if let Some(backend) = &build.backend {
        emit("rustc-cfg", "hip_backend");
        link_rocm(&backend.rocm, build)?;
    }
    system_libraries(build).iter().for_each(|name| emit("rustc-link-lib", &format!("dylib={name}")));

    let metadata = |key: &str, value: &str| emit("metadata", &format!("{key}={value}"));
    metadata("root", files::text(&build.context.out_dir)?);
    metadata("include", files::text(&build.include_dir())?);
    metadata("lib_dir", files::text(&build.lib_dir())?);
    metadata("version", pinned("version"));
    metadata("defines", &build.settings.flags.abi.iter().map(|flag| &flag["-D".len()..]).collect::<Vec<_>>().join(","));
    metadata("targets", &build.backend.as_ref().map(|backend| joined(&backend.targets, ",")).unwrap_or_default());
    if let Some(backend) = &build.backend {
        metadata("rocm_lib_dir", files::text(backend.rocm.runtime().dir())?);
        metadata("rocm_version", &backend.rocm.install.version.to_string());
        let dirs: Result<Vec<_>> = unusual_dirs(&backend.rocm).into_iter().map(files::text).collect();
        metadata("rocm_rpath", &dirs?.join(":"));
    }
    Ok(())
}

/// The ROCm folders that linker and loader do not search by themselves. Naming the system's own would put
/// it ahead of other crates' libraries.
fn unusual_dirs(rocm: &Rocm) -> Vec<&Path> {
    let is_standard = |dir: &Path| {
        rocm.install.is_system
            && dir.starts_with(&rocm.install.root)
            && !dir.ancestors().any(|dir| dir.ends_with("rocm"))
    };
    let mut dirs: Vec<&Path> =
        rocm.libraries.iter().map(|library| library.dir()).filter(|dir| !is_standard(dir)).collect();
    dirs.dedup();
    dirs
}

fn link_rocm(rocm: &Rocm, build: &Build) -> Result<()> {
    let out_dir = &build.context.out_dir;
    for (index, dir) in unusual_dirs(rocm).into_iter().enumerate() {
        emit(
            "rustc-link-search",
            &format!("native={}", files::text(&link_to(dir, &out_dir.join(format!("rocm-{index}"))))?),
        );
        // This reaches our own programs only. -Xlinker, as -Wl would split the path at commas.
        ["-Xlinker", "-rpath", "-Xlinker", files::text(dir)?].iter().for_each(|arg| emit("rustc-link-arg", arg));
    }
    for library in rocm.libraries.iter().filter(|_| !build.settings.runtime_loading) {
        match library.file.file_name().and_then(|name| name.to_str()).filter(|name| !name.ends_with(".so")) {
            Some(versioned) => emit("rustc-link-lib", &format!("dylib:+verbatim={versioned}")),
            None => emit("rustc-link-lib", &format!("dylib={}", library.name)),
        }
    }
    // An upgrade backdates the headers, but not their folder.
    emit("rerun-if-changed", files::text(&rocm.install.root.join("include/hip"))?);
    emit("rerun-if-changed", files::text(&rocm.compiler.bitcode)?);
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

fn system_libraries(build: &Build) -> Vec<&'static str> {
    let is_gnu = build.settings.platform.is_linux() || build.settings.platform.target.ends_with("-gnu");
    let mut names = vec![if is_gnu { "stdc++" } else { "c++" }];
    if build.settings.options.openmp {
        names.push(if build.tools.is_clang { "omp" } else { "gomp" });
    }
    if build.settings.platform.is_linux() {
        names.extend(["m", "dl"]);
    }
    names
}
