//! Real cross builds for Windows, with MinGW's headers and this system's HIP headers, run under Wine.

use crate::prefix::{RIGHT_RESULT, c_source};
use crate::project::{Project, needs_package, run};
use crate::scratch_build::{ScratchBuild, needs_programs};
use libtest_mimic::Trial;
use std::path::Path;
use std::process::Command;
use support::device_code::assert_holds_planned_code;
use support::{assert_has, trials};
use xtask::engine::files;

const COMPILER: &str = "x86_64-w64-mingw32-gcc";
const TARGET: &str = "x86_64-pc-windows-gnu";

pub fn all() -> Vec<Trial> {
    let is_wanted = std::env::var_os("GGML_HIP_TEST_WINDOWS").is_some();
    let unwanted = (!is_wanted).then_some("it takes minutes; set GGML_HIP_TEST_WINDOWS=1");
    let needs_tools = unwanted.or(needs_programs(&[COMPILER, "wine"]));
    let mut all = trials![needs_tools; exported_dlls_run_under_wine];
    all.extend(trials![needs_tools.or(needs_package()).or_else(needs_std); a_rust_program_runs_under_wine]);
    all
}

fn needs_std() -> Option<&'static str> {
    let dir = run(Command::new("rustc").args(["--print=target-libdir", "--target", TARGET]));
    (!Path::new(dir.trim()).is_dir()).then_some("run `rustup target add x86_64-pc-windows-gnu`")
}

/// Makes a HIP SDK of this system's ROCm, and returns the settings that build with it.
fn sdk_in(dir: &Path) -> Vec<(&'static str, String)> {
    let (sdk, rocm) = (dir.join("HIP SDK"), support::rocm().unwrap());
    // With run-time loading, the import library is never read.
    files::write(&sdk.join("lib/amdhip64.lib"), "").unwrap();
    files::create_parent(&sdk.join("include/hip")).unwrap();
    std::os::unix::fs::symlink(rocm.install.root.join("include/hip"), sdk.join("include/hip")).unwrap();
    let settings = [
        ("ROCM_PATH", ""),
        ("HIP_PATH", sdk.to_str().unwrap()),
        ("HIPCC", rocm.compiler.clang.to_str().unwrap()),
        ("HIP_DEVICE_LIB_PATH", rocm.compiler.bitcode.to_str().unwrap()),
        // This system's bitcode has the wchar_t of Linux.
        ("GGML_HIP_FLAGS", "-fno-short-wchar"),
        ("GGML_HIP_ARCHS", "gfx1103"),
        ("GGML_HIP_KERNELS", "lean"),
        ("GGML_HIP_BLAS", "builtin"),
    ];
    settings.map(|(name, value)| (name, value.into())).into()
}

fn under_wine(program: &Path, scratch: &Path) -> String {
    for name in ["libstdc++-6.dll", "libgcc_s_seh-1.dll", "libwinpthread-1.dll"] {
        let found = run(Command::new(COMPILER).arg(format!("-print-file-name={name}")));
        files::copy(found.trim().as_ref(), &program.with_file_name(name)).unwrap();
    }
    run(Command::new("wine").arg(program).env("WINEPREFIX", scratch.join("wine"))).replace('\r', "")
}

fn build_with(settings: &[(&str, String)]) -> ScratchBuild {
    let mut build = ScratchBuild::new(&Vec::from_iter(settings.iter().map(|(name, value)| (*name, value.as_str()))));
    build.config.target(TARGET).feature("runtime-loading");
    build
}

fn exported_dlls_run_under_wine() {
    let scratch = tempfile::tempdir().unwrap();
    let (mut build, prefix) = (build_with(&sdk_in(scratch.path())), scratch.path().join("prefix"));
    build.config.set("GGML_HIP_EXPORT", &prefix);
    let pipeline = build.prepare();
    pipeline.compile().unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(build.warnings.take(), [""; 0]);
    assert_holds_planned_code(&prefix.join("bin/ggml-hip.dll"), &pipeline);

    let mut compiler = Command::new(COMPILER);
    compiler.arg(c_source("scale.c")).args(["-Iinclude", "-Llib", "-lggml", "-lggml-base", "-o", "bin/scale.exe"]);
    run(compiler.current_dir(&prefix));
    let output = under_wine(&prefix.join("bin/scale.exe"), scratch.path());
    ["backend ROCm\n", RIGHT_RESULT].iter().for_each(|part| assert_has(&output, part));
}

fn a_rust_program_runs_under_wine() {
    let (scratch, project) = (tempfile::tempdir().unwrap(), Project::on_package());
    let arguments = ["build", "--bin=matmul", "--features=ggml-hip-sys/runtime-loading", "--target", TARGET];
    let settings = sdk_in(scratch.path());
    run(project.cargo(&arguments).envs(settings.clone()));
    let program = project.built(&format!("../{TARGET}/debug/matmul.exe"));
    assert_holds_planned_code(&program, &build_with(&settings).prepare());
    let output = under_wine(&program, scratch.path());
    assert_has(&output, ".dll was not found in");
    assert_eq!(output.matches(", ok\n").count(), 4, "{output}");
}
