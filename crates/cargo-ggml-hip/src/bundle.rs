//! `cargo ggml-hip bundle`: a folder with the programs, and beside them all of ROCm that they load.

mod contents;
mod elf;
mod licences;
mod runtime;

use crate::engine::bundle::{DIR, RECORD};
use crate::engine::error::{Error, IoContext, Result};
use crate::engine::files;
use crate::toolchain::Toolchain;
use crate::{cargo_messages, hidden_warnings};
use cargo_metadata::{Artifact, CrateType, MetadataCommand};
use runtime::{Record, Sources};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

/// The folder beside the programs. They look in it if it has `CONTENTS`, which also marks it as ours to replace.
const RUNTIME_DIR: &str = "rocm";
const CONTENTS: &str = "CONTENTS.txt";

pub fn run(
    toolchain: impl Fn() -> Result<Toolchain>,
    out: &Path,
    cargo: &[OsString],
    rocblas: bool,
) -> Result<ExitCode> {
    let runtime_dir = out.join(RUNTIME_DIR);
    if runtime_dir.symlink_metadata().is_ok() && !runtime_dir.join(CONTENTS).is_file() {
        return Err(Error::new(format!("{} exists, and is not a bundle's", runtime_dir.display()))
            .fix("move it away, or give --out another folder"));
    }
    let target_dir = target_dir(cargo)?;
    // A folder that cannot be written is found before the long build, and an interrupted one leaves nothing in it.
    let new_stage = || tempfile::Builder::new().prefix(".partial").tempdir_in(out).doing("write to", out);
    files::create_dir(out).and_then(|_| new_stage())?;
    let toolchain = toolchain()?;

    let mut build = build(&toolchain, &target_dir, cargo, rocblas);
    let Some(built) = cargo_messages::read(hidden_warnings::show(&mut build)?)? else {
        return Ok(ExitCode::FAILURE);
    };
    let programs = programs_in(&built.artifacts)?;
    let record = record_in(&built.out_dirs)?;
    let sources = Sources::of(&toolchain);
    let parts = runtime::parts(&record, &sources, rocblas)?;

    let stage = new_stage()?;
    let staged = stage.path().join(RUNTIME_DIR);
    for part in &parts {
        files::write(&staged.join(&part.name), part.content(&parts)?)?;
    }
    let licences = licences::copy(&parts, &record, &sources, &staged)?;
    let summary = contents::write(&programs, &parts, &licences, &record, &staged)?;
    for program in &programs {
        files::copy(program, &out.join(program.file_name().unwrap_or_default()))?;
    }
    files::remove_dir(&runtime_dir)?;
    fs::rename(&staged, &runtime_dir).doing("create", &runtime_dir)?;
    println!("Bundled in {}: {summary}\n{} lists every file.", out.display(), runtime_dir.join(CONTENTS).display());
    Ok(ExitCode::SUCCESS)
}

/// A bundle is built apart from other builds, whose inference library may be compiled for this very CPU.
fn target_dir(arguments: &[OsString]) -> Result<PathBuf> {
    let is_manifest = |word: &OsString| word.as_encoded_bytes().starts_with(b"--manifest-path");
    let manifest = arguments
        .iter()
        .position(is_manifest)
        .map(|place| arguments[place..].iter().take(if arguments[place] == "--manifest-path" { 2 } else { 1 }));
    let mut cargo = MetadataCommand::new().cargo_path("cargo").no_deps().cargo_command();
    let output = cargo.args(manifest.into_iter().flatten()).stderr(Stdio::inherit()).output();
    let metadata = MetadataCommand::parse(String::from_utf8_lossy(&output.doing("run", "cargo".as_ref())?.stdout));
    let dir = metadata.map(|metadata| metadata.target_directory.join("bundle").into());
    dir.map_err(|_| Error::new("there is no project to bundle").fix("run this in a Cargo project's folder"))
}

fn build(toolchain: &Toolchain, target_dir: &Path, arguments: &[OsString], rocblas: bool) -> Command {
    let mut cargo = toolchain.cargo_in(target_dir);
    cargo.arg("build").args(arguments).env("GGML_HIP_BUNDLE", "1");
    cargo.env("GGML_HIP_BLAS", if rocblas { "rocblas" } else { "builtin" });
    // whisper-rs and llama-cpp-2 hand this to CMake, which then builds for AVX2.
    cargo.envs(std::env::var_os("GGML_NATIVE").is_none().then_some(("GGML_NATIVE", "OFF")));
    cargo
}

/// The executables and C libraries that the project itself has built.
fn programs_in(artifacts: &[Artifact]) -> Result<Vec<PathBuf>> {
    let mut programs = Vec::new();
    for artifact in artifacts.iter().filter(|artifact| artifact.package_id.repr.starts_with("path+")) {
        programs.extend(&artifact.executable);
        if artifact.target.crate_types.contains(&CrateType::CDyLib) {
            programs.extend(artifact.filenames.iter().filter(|name| name.extension() == Some("so")));
        }
    }
    if programs.is_empty() {
        return Err(Error::new("Cargo built no program").fix("name one with --bin, --example or --package"));
    }
    if let Some(program) = programs.iter().find(|program| program.ends_with(RUNTIME_DIR)) {
        return Err(Error::new(format!("{program} has the name of the bundle's folder")).fix("rename the program"));
    }
    Ok(programs.into_iter().map(PathBuf::from).collect())
}

fn record_in(out_dirs: &[PathBuf]) -> Result<Record> {
    let dir = out_dirs.iter().map(|dir| dir.join(DIR)).find(|dir| dir.join(RECORD).is_file()).ok_or_else(|| {
        Error::new("this project builds no HIP backend that can be bundled")
            .fix("depend on ggml-hip-sys, ggml-hip-whisper or ggml-hip-llama, with the feature `runtime-loading`")
            .fix("if it does, run `cargo update`, and unset GGML_HIP_CHECK_ONLY")
    })?;
    Record::read(dir)
}
