//! `doctor`, `selftest`, `benchmark` and `report`: builds the project, links ggml-hip-sys's program to the very
//! libraries that it has built, and runs that.

use super::project::Project;
use crate::engine::cargo_lines::{ABI_VARIABLE, line};
use crate::engine::error::{Error, Result};
use crate::engine::files;
use crate::toolchain::{Toolchain, hand_over};
use crate::{cargo_messages, hidden_warnings};
use cargo_metadata::BuildScript;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

/// `build/app.rs` of ggml-hip-sys reads the file that this names.
const VARIABLE: &str = "FILE_FOR_GGML_HIP_APP";

/// Options of `cargo build` that `cargo metadata` takes too, and those that it does not. A final `=` marks a value.
const SHARED_OPTIONS: &str =
    "--features= -F= --all-features --no-default-features --manifest-path= --offline --locked --frozen";
const BUILD_OPTIONS: &str = "--release -r --profile= --package= -p= --jobs= -j=";

/// The words of a command, by whom they are for.
#[derive(Default, Debug, PartialEq)]
pub struct Words<'a> {
    pub shared: Vec<&'a OsString>,
    build: Vec<&'a OsString>,
    pub program: Vec<&'a OsString>,
}

impl Words<'_> {
    pub fn sort(words: &[OsString]) -> Words<'_> {
        let (mut sorted, mut words) = (Words::default(), words.iter());
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            let name = text.split_once('=').map_or(&*text, |(name, _)| name);
            let among = |options: &'static str| options.split(' ').find(|it| it.trim_end_matches('=') == name);
            let (list, option) = match (among(SHARED_OPTIONS), among(BUILD_OPTIONS)) {
                (Some(option), _) => (&mut sorted.shared, option),
                (_, Some(option)) => (&mut sorted.build, option),
                _ => (&mut sorted.program, ""),
            };
            list.push(word);
            list.extend(words.by_ref().take(usize::from(option.ends_with('=') && name == text)));
        }
        sorted
    }
}

pub fn run(project: &Project, toolchain: &Toolchain, verb: &str, words: &Words) -> Result<ExitCode> {
    let mut build = toolchain.command("cargo");
    build.arg("build").args(&words.shared).args(&words.build);
    let Some(built) = cargo_messages::read(hidden_warnings::show(&mut build)?)? else { return Ok(ExitCode::from(2)) };
    let (instructions, library_dirs) = linkage(&built.scripts)?;

    let dir = project.0.target_directory.as_std_path().join("ggml-hip");
    let file = dir.join("app.txt");
    if files::read(&file).ok().is_none_or(|old| old != instructions.as_bytes()) {
        files::write(&file, instructions)?;
    }
    let mut run = toolchain.command("cargo");
    run.args(["run", "--release", "--locked", "--no-default-features", "--features=cli", "--bin=ggml-hip"]);
    run.args(words.shared.iter().filter(|word| ["--offline", "--frozen"].iter().any(|flag| **word == flag)));
    run.arg("--manifest-path").arg(sources(project, &dir)?.join("Cargo.toml")).arg("--target-dir").arg(&dir);
    let search = if cfg!(windows) { "PATH" } else { "LD_LIBRARY_PATH" };
    if !library_dirs.is_empty() {
        let inherited = Vec::from_iter(std::env::var_os(search).iter().flat_map(std::env::split_paths));
        let joined = std::env::join_paths([library_dirs, inherited].concat());
        run.env(search, joined.map_err(|cause| Error::new(format!("cannot add to {search}: {cause}")))?);
    }
    hand_over(run.env(VARIABLE, file).args(["--", verb]).args(&words.program))
}

/// The text of the file for ggml-hip-sys, and the folders of the shared libraries among what it links.
fn linkage(scripts: &[BuildScript]) -> Result<(String, Vec<PathBuf>)> {
    let defines_of = |script: &BuildScript| Some(script.env.iter().find(|(name, _)| name == ABI_VARIABLE)?.1.clone());
    let (ours, defines) = scripts.iter().find_map(|script| Some((script, defines_of(script)?))).ok_or_else(|| {
        Error::new("this build has made no backend of ours")
            .fix("name the app with --package, and the features that it needs with --features")
            .fix("if that is so, run `cargo update`, and unset GGML_HIP_CHECK_ONLY")
    })?;
    let links = |script: &BuildScript, part: &str| script.linked_libs.iter().any(|it| it.as_str().contains(part));
    // Where whisper.cpp runs on llama.cpp's ggml, its own stays out, and our build has copied all but the registry's library.
    let has_guest = links(ours, "ggml-of-host");
    let is_host =
        |script: &&BuildScript| *script != ours && links(script, "ggml") && !(has_guest && links(script, "whisper"));
    let hosts = Vec::from_iter(scripts.iter().filter(is_host));

    let mut lines = vec![ours.out_dir.join("include").into(), defines, (!hosts.is_empty()).to_string()];
    let mut library_dirs = Vec::new();
    for script in [ours].into_iter().chain(hosts) {
        let is_copied = |library: &&str| has_guest && script != ours && library.starts_with("static=ggml-");
        let libraries = script.linked_libs.iter().map(|it| it.as_str()).filter(|library| !is_copied(library));
        lines.extend(libraries.map(|library| line("rustc-link-lib", library)));
        for place in script.linked_paths.iter().map(|it| it.as_str()) {
            let dir = Path::new(place.strip_prefix("native=").unwrap_or(place));
            let archives = ["*ggml*.a", "*ggml*.lib"].map(|name| files::matching(dir, name)).concat();
            lines.extend(archives.iter().map(|archive| line("rerun-if-changed", &archive.to_string_lossy())));
            lines.push(line("rustc-link-search", place));
            let has_shared = ["*.so*", "*.dll"].iter().any(|name| !files::matching(dir, name).is_empty());
            library_dirs.extend((has_shared && dir.starts_with(&script.out_dir)).then(|| dir.into()));
        }
    }
    Ok((lines.join("\n"), library_dirs))
}

/// The folder of ggml-hip-sys, of the release that the project uses. A clone or a git dependency has it beside the
/// other crates; otherwise Cargo fetches it.
fn sources(project: &Project, dir: &Path) -> Result<PathBuf> {
    const NAME: &str = "ggml-hip-sys";
    let devices = project.package("ggml-hip-devices").expect("a project has it");
    let beside = devices.manifest_path.as_std_path().ancestors().nth(3).filter(|it| it.join("build/app.rs").is_file());
    if let Some(found) = project.folder_of(NAME).or(beside) {
        return Ok(found.into());
    }
    let manifest = dir.join("fetch/Cargo.toml");
    let start =
        "[package]\nname = \"fetch\"\nedition = \"2024\"\n[lib]\npath = \"Cargo.toml\"\n[workspace]\n[dependencies]";
    files::write(&manifest, format!("{start}\n{NAME} = \"={}\"\n", devices.version))?;
    let fetched = Project::read(Command::new("cargo").args(["metadata", "--manifest-path"]).arg(manifest))?;
    Ok(fetched.folder_of(NAME).expect("it is the one dependency").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargos_options_may_stand_anywhere_among_the_programs() {
        let mut random = fastrand::Rng::with_seed(22);
        let kinds = [["--features a,b", "--manifest-path=x/Cargo.toml"], ["-p app", "--release"], ["--seed 7", "rope"]];
        for _ in 0..200 {
            let mut parts = kinds.concat();
            random.shuffle(&mut parts);
            let words = Vec::from_iter(parts.iter().flat_map(|part| part.split(' ')).map(OsString::from));
            let Words { shared, build, program } = Words::sort(&words);
            for (found, kind) in [shared, build, program].into_iter().zip(kinds) {
                let wanted = parts.iter().filter(|part| kind.contains(part)).flat_map(|part| part.split(' '));
                assert!(found.into_iter().eq(wanted), "{parts:?}");
            }
        }
    }

    #[test]
    fn our_libraries_come_first_and_of_the_others_only_a_hosts() {
        let script = |libraries: &[&str], env: &[[&str; 2]]| {
            let message = serde_json::json!({
                "package_id": "a", "linked_libs": libraries, "linked_paths": [], "cfgs": [], "env": env, "out_dir": "/o",
            });
            serde_json::from_value::<BuildScript>(message).unwrap()
        };
        let linked = |ours: &str, others: &[&[&str]]| {
            let mut scripts = Vec::from_iter(others.iter().map(|libraries| script(libraries, &[])));
            scripts.push(script(&[ours], &[[ABI_VARIABLE, "GGML_MAX_NAME=128"]]));
            linkage(&scripts)
                .unwrap()
                .0
                .replace("cargo::rustc-link-lib=", "")
                .lines()
                .skip(1)
                .collect::<Vec<_>>()
                .join(" ")
        };
        let (whisper, llama) = (["static=whisper", "static=ggml"], ["static=ggml", "static=ggml-cpu", "dylib=gomp"]);
        assert_eq!(linked("hip", &[&["asound"], &whisper]), "GGML_MAX_NAME=128 true hip static=whisper static=ggml");
        assert_eq!(
            linked("ggml-of-host", &[&whisper, &llama]),
            "GGML_MAX_NAME=128 true ggml-of-host static=ggml dylib=gomp"
        );
        assert!(linkage(&[script(&["static=ggml"], &[])]).unwrap_err().to_string().contains("no backend of ours"));
    }
}
