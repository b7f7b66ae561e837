//! A real cross build for Windows, with MinGW's headers and this system's HIP headers, run under Wine.

use crate::prefix::{RIGHT_RESULT, c_source};
use crate::project::run;
use crate::scratch_build::{ScratchBuild, needs_programs};
use libtest_mimic::Trial;
use std::process::Command;
use support::{assert_has, trials};
use xtask::engine::files;

const COMPILER: &str = "x86_64-w64-mingw32-gcc";

pub fn all() -> Vec<Trial> {
    let is_wanted = std::env::var_os("GGML_HIP_TEST_WINDOWS").is_some();
    let unwanted = (!is_wanted).then_some("it takes minutes; set GGML_HIP_TEST_WINDOWS=1");
    trials![unwanted.or(needs_programs(&[COMPILER, "wine"])); exported_dlls_run_under_wine]
}

fn exported_dlls_run_under_wine() {
    let scratch = tempfile::tempdir().unwrap();
    let (sdk, prefix) = (scratch.path().join("HIP SDK"), scratch.path().join("prefix"));
    let rocm = support::rocm().unwrap();
    // With run-time loading, the import library is never read.
    files::write(&sdk.join("lib/amdhip64.lib"), "").unwrap();
    files::create_parent(&sdk.join("include/hip")).unwrap();
    std::os::unix::fs::symlink(rocm.install.root.join("include/hip"), sdk.join("include/hip")).unwrap();
    let mut build = ScratchBuild::new(&[
        ("ROCM_PATH", ""),
        ("HIP_PATH", sdk.to_str().unwrap()),
        ("HIPCC", rocm.compiler.clang.to_str().unwrap()),
        ("HIP_DEVICE_LIB_PATH", rocm.compiler.bitcode.to_str().unwrap()),
        // This system's bitcode has the wchar_t of Linux.
        ("GGML_HIP_FLAGS", "-fno-short-wchar"),
        ("GGML_HIP_KERNELS", "lean"),
        ("GGML_HIP_BLAS", "builtin"),
        ("GGML_HIP_EXPORT", prefix.to_str().unwrap()),
    ]);
    build.config.target("x86_64-pc-windows-gnu").feature("runtime-loading");
    build.prepare().compile().unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(build.warnings.take(), [""; 0]);
    assert!(xtask::code_objects::in_file(&prefix.join("bin/ggml-hip.dll")).unwrap().len() > 50);

    let mut compiler = Command::new(COMPILER);
    compiler.arg(c_source("scale.c")).args(["-Iinclude", "-Llib", "-lggml", "-lggml-base", "-o", "bin/scale.exe"]);
    run(compiler.current_dir(&prefix));
    for name in ["libstdc++-6.dll", "libgcc_s_seh-1.dll", "libwinpthread-1.dll"] {
        let found = run(Command::new(COMPILER).arg(format!("-print-file-name={name}")));
        files::copy(found.trim().as_ref(), &prefix.join("bin").join(name)).unwrap();
    }
    let mut wine = Command::new("wine");
    let output =
        run(wine.arg(prefix.join("bin/scale.exe")).env("WINEPREFIX", scratch.path().join("wine"))).replace('\r', "");
    ["backend ROCm\n", RIGHT_RESULT].iter().for_each(|part| assert_has(&output, part));
}
