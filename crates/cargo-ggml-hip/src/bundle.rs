//! `cargo ggml-hip bundle`: a folder with the programs, and beside them all of ROCm that they load.

mod contents;
mod install;
mod installed;
mod licences;
mod pinned;
mod record;
mod sources;
mod windows;

use crate::engine::error::{Error, IoContext, Result};
use crate::engine::files;
use crate::toolchain::{Toolchain, prepare_for_windows};
use crate::{cargo_messages, hidden_warnings};
use cargo_metadata::{Artifact, CrateType, MetadataCommand};
use install::Destination;
use record::Record;
use sources::Sources;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

/// The folder beside the programs.
const RUNTIME_DIR: &str = "rocm";

pub fn run(
    toolchain: impl Fn() -> Result<Toolchain>,
    out: &Path,
    cargo: &[OsString],
    rocblas: bool,
) -> Result<ExitCode> {
    let target_dir = target_dir(cargo)?;
    let is_for_windows = windows::is_asked_for(cargo);
    if is_for_windows && rocblas {
        return Err(Error::new("a bundle for Windows has the built-in BLAS").fix("leave out --rocblas"));
    }
    let destination = Destination::open(out)?;
    let toolchain = toolchain()?;

    let mut build = build(&toolchain, &target_dir, cargo, rocblas);
    if is_for_windows {
        // Otherwise the first crate with C in it would fail, with words of its own.
        prepare_for_windows(&mut build)?;
    }
    let Some(built) = cargo_messages::read(hidden_warnings::show(&mut build)?)? else {
        return Ok(ExitCode::FAILURE);
    };
    let (programs, record) = (programs_in(&built.artifacts)?, Record::find(&built.out_dirs)?);
    let summary = destination.replace(|new| {
        programs.iter().try_for_each(|(name, program)| files::copy(program, &new.join(name)))?;
        let notes = match &toolchain {
            _ if record.is_for_windows() => windows::write_hips_licence(&record, new).map(|()| Default::default())?,
            Toolchain::Pinned(pinned) => pinned::write(&pinned.runtime_dir(), &record, new)?,
            _ => installed::write(&Sources::of(&toolchain), &record, rocblas, new)?,
        };
        let licences = new.join(RUNTIME_DIR).join("licences");
        record.licences.iter().try_for_each(|(name, text)| files::write(&licences.join(name), text))?;
        let summary = contents::summary(new, &record)?;
        contents::write(new, &summary, &notes).map(|()| summary)
    })?;
    let list = out.join(contents::CONTENTS);
    println!("Bundled in {}: {summary}\n{} lists every file.", out.display(), list.display());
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

/// The executables and C libraries that the project itself has built, by name. Tests and benchmarks are none.
fn programs_in(artifacts: &[Artifact]) -> Result<BTreeMap<&str, &Path>> {
    let mut programs = BTreeMap::new();
    let is_shipped = |artifact: &&Artifact| {
        let Artifact { package_id, profile, target, .. } = artifact;
        package_id.repr.starts_with("path+") && !profile.test && !target.is_test() && !target.is_bench()
    };
    for artifact in artifacts.iter().filter(is_shipped) {
        let is_cdylib = artifact.target.crate_types.contains(&CrateType::CDyLib);
        let libraries =
            artifact.filenames.iter().filter(|name| is_cdylib && matches!(name.extension(), Some("so" | "dll")));
        for file in artifact.executable.iter().chain(libraries) {
            let name = file.file_name().unwrap_or_default();
            if name == RUNTIME_DIR {
                return Err(Error::new(format!("{file} has the name of the bundle's folder")).fix("rename the program"));
            }
            if let Some(other) = programs.insert(name, file.as_std_path()) {
                return Err(Error::new(format!("two programs are called {name}: {} and {file}", other.display()))
                    .fix("rename one, or choose with --bin, --example or --package"));
            }
        }
    }
    if programs.is_empty() {
        return Err(Error::new("Cargo built no program").fix("name one with --bin, --example or --package"));
    }
    Ok(programs)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn artifact(kind: &str, file: &str, is_test: bool) -> Artifact {
        let profile = serde_json::json!({
            "opt_level": "0", "debug_assertions": true, "overflow_checks": true, "test": is_test,
        });
        let message = serde_json::json!({
            "package_id": "path+file:///app#0.1.0", "features": [], "filenames": [file], "executable": file,
            "fresh": true, "profile": profile, "target": { "name": "app", "kind": [kind], "src_path": "" },
        });
        serde_json::from_value(message).unwrap()
    }

    #[test]
    fn tests_are_left_out_and_two_programs_of_one_name_are_refused() {
        let mut all = vec![artifact("bin", "/app", false), artifact("bin", "/deps/app-12", true)];
        all.extend([artifact("test", "/deps/it-34", false), artifact("bench", "/deps/speed-56", false)]);
        assert_eq!(programs_in(&all).unwrap(), BTreeMap::from([("app", Path::new("/app"))]));
        all.push(artifact("example", "/examples/app", false));
        assert!(programs_in(&all).unwrap_err().to_string().contains("two programs are called app"));
    }
}
