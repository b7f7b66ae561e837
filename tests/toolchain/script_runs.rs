//! When Cargo runs the build script, and with what.

use crate::project::{PACKAGE, Project, needs_package, run};
use libtest_mimic::Trial;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use support::{assert_has, distribution, trials};
use xtask::engine::cargo_lines::CargoLines;
use xtask::engine::files;
use xtask::engine::pipeline::Pipeline;
use xtask::engine::tool::output_of;

pub fn all() -> Vec<Trial> {
    trials![
        needs_package();
        a_target_folder_that_is_not_utf8_gets_an_error,
        a_static_program_is_refused_before_anything_is_compiled,
        a_damaged_export_is_written_again,
        a_switched_or_upgraded_rocm_is_noticed,
    ]
}

fn a_target_folder_that_is_not_utf8_gets_an_error() {
    let project = Project::on_package();
    run(&mut project.cargo(&["build", "--lib"]));
    // Cargo would compile every dependency again for another folder, so the script is run as Cargo would run it.
    let script = &files::matching(&project.built("build"), "ggml-hip-sys-*/build-script-build")[0];
    let output =
        output_of(Command::new(script).env("OUT_DIR", OsStr::from_bytes(b"/target-\xff"))).unwrap_err().to_string();
    assert!(output.contains("a target folder whose path is valid UTF-8") && !output.contains("panicked"), "{output}");
}

fn a_static_program_is_refused_before_anything_is_compiled() {
    let project = Project::on_package();
    run(&mut project.cargo(&["build", "--lib"]));
    let script = &files::matching(&project.built("build"), "ggml-hip-sys-*/build-script-build")[0];
    for flags in
        [("CARGO_CFG_TARGET_FEATURE", "crt-static,sse2"), ("CARGO_ENCODED_RUSTFLAGS", "-C\x1flink-arg=-static")]
    {
        let (mut script, out) = (Command::new(script), tempfile::tempdir().unwrap());
        script.current_dir(&*PACKAGE).env("CARGO_MANIFEST_DIR", &*PACKAGE).env("OUT_DIR", out.path());
        script.envs([flags, ("TARGET", xtask::BUILD_MACHINE), ("GGML_HIP_ARCHS", "gfx1103")]);
        assert_has(&output_of(&mut script).unwrap_err().to_string(), "a statically linked program cannot load one");
    }
}

/// Whether Cargo ran the build script.
fn reruns(mut cargo: Command) -> bool {
    !run(cargo.arg("-v")).contains("Fresh ggml-hip-sys")
}

fn a_damaged_export_is_written_again() {
    let project = Project::on_package();
    let (prefix, library) = (project.dir.join("prefix"), project.dir.join("prefix/lib/libggml-base.so"));
    let check = || {
        let mut cargo = project.cargo(&["check", "--lib"]);
        cargo.env("GGML_HIP_EXPORT", &prefix);
        reruns(cargo)
    };
    for damage in
        [|library: &Path| files::write(library, "another's"), |it: &Path| files::remove_dir(it.parent().unwrap())]
    {
        // To Cargo, what the script wrote is newer than its run, so it looks once more.
        assert!((0..3).any(|_| !check()));
        let whole = files::read(&library).unwrap();
        damage(&library).unwrap();
        assert!(check() && files::read(&library).unwrap() == whole);
    }
}

fn a_switched_or_upgraded_rocm_is_noticed() {
    let (project, rocm) = (Project::on_package(), support::rocm().unwrap());
    let path = |name: &str| project.built("installs").join(name);
    for install in ["old", "new"] {
        files::write(&path(install).join("include/hipblas/hipblas.h"), "").unwrap();
        files::create_dir(&path(install).join("lib")).unwrap();
        symlink(rocm.install.root.join("include/hip"), path(install).join("include/hip")).unwrap();
        symlink(&rocm.runtime().file, path(install).join("lib/libamdhip64.so")).unwrap();
    }
    symlink("new", path("current")).unwrap();
    let variables = [("ROCM_PATH", path("current")), ("HIPCC", rocm.compiler.clang.clone())];
    let mut config = xtask::config(path("out"));
    variables
        .iter()
        .fold(config.chips("gfx1103").set("GGML_HIP_BLAS", "builtin"), |it, (name, value)| it.set(name, value));
    let build = Pipeline::prepare(&config, xtask::pinned_tree().unwrap()).unwrap();

    // A whole build for each state would take minutes, so this script only hands Cargo what ours watches.
    let mut lines = CargoLines::default();
    lines.watch(build.toolchain.gpu.rocm().unwrap().folders_to_watch()).unwrap();
    files::write(&path("crate/build.rs"), format!("fn main() {{ println!({:?}) }}", lines.0.join("\n"))).unwrap();
    files::write(&path("crate/Cargo.toml"), "[package]\nname = \"ggml-hip-sys\"\n[workspace]").unwrap();
    files::write(&path("crate/src/lib.rs"), "").unwrap();
    let check = || {
        let mut cargo = distribution::cargo(&path("crate"), &path("target"));
        cargo.arg("check");
        reruns(cargo)
    };
    assert_eq!([check(), check()], [true, false]);
    files::link("old", &path("current")).unwrap();
    assert_eq!([check(), check()], [true, false]);
    std::fs::rename(path("new/include/hipblas/hipblas.h"), path("old/include/hipblas/hipblas.h")).unwrap();
    assert_eq!([check(), check()], [true, false]);
}
