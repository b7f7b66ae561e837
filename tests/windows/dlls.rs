//! The DLLs that the engine builds, each under a C program.

use crate::fakes::dlls;
use crate::kit::{SYSROOT, TOOLCHAIN, compile, link, scratch};
use crate::wine::{Machine, RADEON, expect, gpu_chip, path};
use std::path::{Path, PathBuf};
use support::device_code::assert_holds_planned_code;
use xtask::engine::pipeline::Pipeline;
use xtask::engine::rocm::pinned::WINDOWS;
use xtask::engine::windows_sysroot::SETTING;
use xtask::engine::{collect_warnings, files};

const RIGHT_RESULT: &str = ": 1 4 7 10\n";

/// Returns the prefix. `backend` is the file in it that must hold the kernels.
fn export(layout: &str, chips: &str, backend: Option<&str>) -> PathBuf {
    let dir = scratch(&format!("{layout} for {chips}"));
    let (mut config, prefix) = (xtask::config(dir.join("build")), dir.join("prefix"));
    config.target(WINDOWS).chips(chips).kernels("lean").set("ROCM_PATH", TOOLCHAIN.root()).set(SETTING, &*SYSROOT);
    config.set("GGML_HIP_EXPORT", &prefix).set("GGML_HIP_EXPORT_LAYOUT", layout);
    let warnings = collect_warnings(&mut config);
    let build = Pipeline::prepare(&config, xtask::pinned_tree().unwrap()).unwrap_or_else(|error| panic!("{error}"));
    build.compile().unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(warnings.take(), [""; 0]);
    backend.iter().for_each(|file| assert_holds_planned_code(&prefix.join(file), &build));
    prefix
}

/// Builds `scale.c` beside the DLLs of a prefix.
fn program_on(prefix: &Path) -> PathBuf {
    let headers = format!("-I{}", prefix.join("include").display());
    let object = compile("tests/toolchain/c/scale.c".as_ref(), prefix.join("scale.o"), &[&headers]);
    link(&prefix.join("bin/scale.exe"), [object].into_iter().chain(files::matching(prefix, "lib/*.lib")));
    prefix.join("bin/scale.exe")
}

/// The fake runs no kernel, but takes only a code object for its chip.
fn check(program: &Path, arguments: &[&str]) {
    expect(&Machine::new(RADEON, &[]).run(program, arguments), &["backend ROCm\n", &format!("CPU{RIGHT_RESULT}")], &[]);
    for (name, version) in [("amdhip64_6", 60140252), ("amdhip64_7", 70151803)] {
        let output = Machine::new(RADEON, &dlls([name])).set("FAKE_VERSION", version).run(program, arguments);
        expect(&output, &["fake: kernel", " on ROCm0: "], &[]);
    }
}

#[test]
#[ignore = "needs Wine"]
fn the_four_libraries_serve_a_c_program() {
    let prefix = export("libraries", "gfx1103", Some("bin/ggml-hip.dll"));
    check(&program_on(&prefix), &[]);
    // The fifth format of code objects has this ABI version, and a driver with HIP 6.1 knows no later one.
    let objects = xtask::code_objects::in_file(&prefix.join("bin/ggml-hip.dll")).unwrap();
    assert!(objects.iter().all(|object| object.elf[8] == 3));
}

#[test]
#[ignore = "needs Wine"]
fn the_single_library_serves_a_c_program() {
    check(&program_on(&export("single", "gfx1103", Some("bin/ggml-hipblas.dll"))), &[]);
}

#[test]
#[ignore = "needs Wine"]
fn the_plug_in_gives_a_gpu_to_a_program_without_one() {
    let module = export("plugin", "gfx1103", Some("ggml-hip.dll")).join("ggml-hip.dll");
    check(&program_on(&export("libraries", "none", None)), &[&path(&module)]);
}

#[test]
#[ignore = "needs Wine and a GPU"]
fn a_c_program_is_right_on_a_gpu() {
    let program = program_on(&export("single", &gpu_chip(), None));
    expect(&Machine::with_real_hip().run(&program, &[]), &[&format!("ROCm0{RIGHT_RESULT}")], &[]);
}
