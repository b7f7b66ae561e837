//! The start-up check of the CPU.

use libtest_mimic::Trial;
use std::process::{Command, Output};
use support::{assert_has, trials};
use xtask::engine::tool::output_of;

pub fn all() -> Vec<Trial> {
    let skip_reason = missing_feature().is_none().then_some("this CPU lacks nothing that the test could ask for");
    trials![skip_reason; a_cpu_that_is_too_old_gets_a_message]
}

/// A compiler flag for something that this CPU lacks, and its name.
fn missing_feature() -> Option<(&'static str, &'static str)> {
    let flags = std::fs::read_to_string("/proc/cpuinfo").ok().filter(|_| cfg!(target_arch = "x86_64"))?;
    let candidates = [
        ("avx512f", "-mavx512f", "AVX-512F"),
        ("avx_vnni", "-mavxvnni", "AVX-VNNI"),
        ("amx_int8", "-mamx-int8", "AMX-INT8"),
    ];
    candidates.into_iter().find(|(name, ..)| !flags.contains(name)).map(|(_, flag, name)| (flag, name))
}

fn run_built_with(flag: &str) -> Output {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("main.c"), "int main(void) { return 0; }").unwrap();
    let native = xtask::checkout().join("crates/ggml-hip-build/native/cpu");
    let cc = |args: &[&str], file| {
        output_of(Command::new("cc").args(args).arg(native.join(file)).current_dir(&dir)).unwrap()
    };
    cc(&[flag, "-c"], "required.c");
    cc(&["main.c", "required.o"], "check.c");
    Command::new(dir.path().join("a.out")).output().unwrap()
}

fn a_cpu_that_is_too_old_gets_a_message() {
    assert!(run_built_with("-march=native").status.success());
    let (flag, name) = missing_feature().unwrap();
    let output = run_built_with(flag);
    assert_eq!(output.status.code(), Some(1));
    assert_has(
        &String::from_utf8_lossy(&output.stderr),
        &format!("{name}, which this one lacks.\n  fix: rebuild it with GGML_HIP_CPU="),
    );
}
