//! What the tests that need a real toolchain or GPU share.

pub mod device_code;
pub mod distribution;

use libtest_mimic::{Failed, Trial};
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;
use xtask::engine::env::Env;
use xtask::engine::error::Warnings;
use xtask::engine::gpu::Gpu;
use xtask::engine::machine;
use xtask::engine::platform::Platform;
use xtask::engine::rocm::Rocm;
use xtask::engine::settings::Settings;
use xtask::engine::system::System;
use xtask::engine::tool::Tool;

pub const NO_ROCM: &str = "no ROCm; `cargo xtask test` provides one";

/// What a test may return.
pub trait Outcome {
    fn into_result(self) -> Result<(), Failed>;
}

impl Outcome for () {
    fn into_result(self) -> Result<(), Failed> {
        Ok(())
    }
}

impl Outcome for Result<(), Failed> {
    fn into_result(self) -> Result<(), Failed> {
        self
    }
}

/// A test that is reported as ignored, with the reason, where it cannot run.
pub fn trial<R: Outcome>(
    name: impl Into<String>,
    skip_reason: Option<&str>,
    test: impl FnOnce() -> R + Send + 'static,
) -> Trial {
    match skip_reason {
        Some(reason) => {
            let failure = Failed::from(reason);
            Trial::test(format!("{} ({reason})", name.into()), move || Err(failure)).with_ignored_flag(true)
        }
        None => Trial::test(name, move || test().into_result()),
    }
}

/// Makes a trial of each function, named by its path.
#[macro_export]
macro_rules! trials {
    ($skip_reason:expr; $($test:ident),+ $(,)?) => {{
        let module = module_path!().rsplit("::").next().unwrap();
        let skip_reason = $skip_reason;
        vec![$($crate::trial(&format!("{module}::{}", stringify!($test)), skip_reason, $test)),+]
    }};
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

/// Each line names an object by its JSON pointer, and then the keys that it must have.
#[track_caller]
pub fn assert_json_keys(report: &serde_json::Value, lines: &str) {
    for (object, keys) in lines.lines().map(|line| line.trim().split_once(": ").unwrap()) {
        for key in keys.split(' ').map(|key| format!("{object}/{key}")) {
            assert!(report.pointer(&key).is_some(), "{key} is missing from:\n{report:#}");
        }
    }
}

/// The ROCm that a build here would use.
pub fn rocm() -> Option<&'static Rocm> {
    static FOUND: OnceLock<Option<Gpu>> = OnceLock::new();
    let find = || {
        let settings = Settings::read(xtask::config("").chips("gfx1030").set("GGML_HIP_BLAS", "builtin")).ok()?;
        Some(Gpu::find_amd(&settings, &System::real(&Env::of_process()), &Warnings::default()).ok()?.0)
    };
    FOUND.get_or_init(find).as_ref()?.rocm()
}

/// The HIP compiler with the flags that find this ROCm's parts, and no others.
pub fn hip_compiler() -> Option<Command> {
    let (args, compiler) = (rocm()?.flags(&Platform::native()).ok()?, &rocm()?.compiler);
    Some(Tool { args, env: compiler.env.clone(), ..Tool::new(&compiler.program) }.command())
}

/// What a C++ compiler needs to read ROCm's headers.
pub fn hip_include_flags() -> Option<Vec<String>> {
    let dirs = rocm()?.include_dirs.iter().map(|dir| format!("-isystem{}", dir.display()));
    Some(dirs.chain(["-D__HIP_PLATFORM_AMD__".into()]).collect())
}

pub fn llvm_tool(name: &str) -> Option<PathBuf> {
    Some(rocm()?.compiler.clang.with_file_name(name)).filter(|path| path.is_file())
}

/// The chip of one of this machine's GPUs, real or presented by Cargo's `runner`.
pub fn gpu_chip() -> Option<String> {
    machine::gpus(&System::real(&Env::of_process())).pop_first()
}
