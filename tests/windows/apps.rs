//! Rust programs, as `cargo ggml-hip bundle` makes them.

use crate::fakes::dlls;
use crate::kit::{SYSROOT, kept, scratch};
use crate::models::{SMOL_LM_BF16, WHISPER_TINY};
use crate::wine::{Machine, RADEON, expect, gpu_chip, output, path};
use std::env;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use support::distribution::run;
use xtask::engine::files;
use xtask::engine::rocm::pinned::WINDOWS;
use xtask::engine::tool::output_of;
use xtask::engine::windows_sysroot::SETTING;

const OUR_PROGRAM: &str = "--package=ggml-hip-sys --features=cli --bin=ggml-hip";

/// In the checkout, with a Rust that has the target's library.
fn tool(verb: &str, arguments: &str) -> Command {
    let mut tool = Command::new(env::var_os("GGML_HIP_TEST_TOOL").expect("`cargo xtask test --windows` sets it"));
    tool.args([verb, "--locked", "--target", WINDOWS]).args(arguments.split(' ')).current_dir(xtask::checkout());
    let rust = env::var_os("XTASK_OLDEST_RUST").map(|dir| PathBuf::from(dir).join("bin"));
    tool.env("PATH", env::join_paths(rust.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap());
    tool.env("CARGO_TARGET_DIR", kept("target")).env("CARGO_PROFILE_DEV_DEBUG", "0").env("CARGO_INCREMENTAL", "0");
    tool.env(SETTING, &*SYSROOT).env("GGML_HIP_ARCHS", gpu_chip());
    tool
}

/// Returns the program, which is the last argument.
fn bundled(tool: &mut Command) -> PathBuf {
    let name = tool.get_args().last().unwrap().to_str().unwrap().rsplit('=').next().unwrap().to_owned();
    let (out, program) = (scratch(&format!("{name} bundle")), format!("{name}.exe"));
    let said = run(tool.arg("--out").arg(&out));
    expect(&said, &["AMD's graphics driver with HIP 6.1", "Visual C++ Redistributable", "AVX2"], &["glibc"]);
    let mut names = files::names(&out, "**/*");
    names.retain(|name| name != "rocm/licences/ggml" && *name != program);
    assert_eq!(names, ["rocm/CONTENTS.txt", "rocm/licences/ggml-hip-sys", "rocm/licences/hip"]);
    out.join(program)
}

static OURS: LazyLock<PathBuf> = LazyLock::new(|| bundled(&mut tool("bundle", OUR_PROGRAM)));

static WHISPER: LazyLock<PathBuf> =
    LazyLock::new(|| bundled(&mut tool("bundle", "--package=ggml-hip-whisper --example=transcribe")));

static LLAMA: LazyLock<PathBuf> = LazyLock::new(|| {
    let cheap = crate::app::source("cheap.cmake");
    bundled(tool("bundle", "--package=ggml-hip-llama --example=chat").env("CMAKE_PROJECT_INCLUDE", cheap))
});

fn transcribes(machine: Machine, on: &str) {
    let said = machine.run(&WHISPER, &[&path(&WHISPER_TINY), &path(&crate::app::source("speech.wav"))]);
    expect(&said.to_lowercase(), &[on, crate::hosts::SPOKEN], &[]);
}

fn chats(machine: Machine, on: &str) {
    let question = scratch("question").join("text");
    files::write(&question, "What is the capital of France?\n").unwrap();
    let mut chat = machine.command(&LLAMA);
    expect(&output(chat.arg(path(&SMOL_LM_BF16)).stdin(std::fs::File::open(question).unwrap())), &[on, "Paris"], &[]);
}

#[test]
#[ignore = "needs Wine"]
fn the_doctor_finds_the_drivers_hip_and_gives_no_advice_for_linux() {
    let healthy = Machine::new(RADEON, &dlls(["amdhip64_7"])).run(&OURS, &["doctor"]);
    expect(&healthy, &[r"system32\amdhip64_7.dll", "gfx1103"], &["/dev/", "sudo"]);
}

#[test]
#[ignore = "needs Wine"]
fn what_cannot_be_built_is_refused_before_any_compile() {
    let refusal = |tool: &mut Command| output_of(tool.arg("--out").arg(scratch("refused"))).unwrap_err().to_string();
    let without_headers = refusal(tool("bundle", OUR_PROGRAM).env(SETTING, scratch("empty")));
    expect(&without_headers, &["does not hold Microsoft's headers", "cargo xwin"], &["Compiling"]);
    expect(&refusal(tool("bundle", OUR_PROGRAM).arg("--rocblas")), &["leave out --rocblas"], &["Compiling"]);
}

#[test]
#[ignore = "needs Wine"]
fn a_lean_app_for_rdna2_to_rdna4_is_under_25_mb() {
    let mut tool = tool("bundle", "--package=ggml-hip-sys --example=matmul");
    let program = bundled(tool.env("GGML_HIP_ARCHS", "rdna2,rdna3,rdna3.5,rdna4").env("GGML_HIP_KERNELS", "lean"));
    let bytes = program.metadata().unwrap().len();
    println!("{bytes} bytes");
    assert!(bytes <= 25_000_000);
    assert_eq!(Machine::new(RADEON, &[]).run(&program, &[]).matches(", ok\n").count(), 4);
}

#[test]
#[ignore = "needs Wine and a GPU"]
fn the_quick_self_test_passes_on_a_gpu() {
    expect(&Machine::with_real_hip().run(&OURS, &["selftest", "--quick"]), &["mul_mat ", "\nPassed."], &[]);
}

#[test]
#[ignore = "needs Wine"]
fn whisper_transcribes_without_a_driver() {
    transcribes(Machine::new(RADEON, &[]), "was not found in");
}

#[test]
#[ignore = "needs Wine and a GPU"]
fn whisper_transcribes_on_a_gpu() {
    transcribes(Machine::with_real_hip(), "using rocm0 backend");
}

#[test]
#[ignore = "needs Wine"]
fn llama_answers_without_a_driver() {
    chats(Machine::new(RADEON, &[]), "was not found in");
}

#[test]
#[ignore = "needs Wine and a GPU"]
fn llama_answers_on_a_gpu() {
    chats(Machine::with_real_hip(), "GPU: ");
}
