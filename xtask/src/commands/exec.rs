//! `cargo xtask exec`

use crate::toolchain::{Toolchain, hand_over};
use cargo_ggml_hip::private_rocm::Needs;
use cargo_ggml_hip::toolchain::is_rocblas_set_and_there;
use std::ffi::OsString;
use std::process::ExitCode;
use xtask::engine::env::Env;
use xtask::engine::error::Result;

pub fn run(words: Vec<&OsString>, major: Option<u32>, rocblas: bool) -> Result<ExitCode> {
    let env = Env::of_process();
    let rocblas = rocblas || is_rocblas_set_and_there(&env)?;
    // The inference crates build with CMake, which is among the test tools.
    let toolchain = Toolchain::ensure(&env, Needs { major, rocblas, test_tools: true, packages: &[] })?;
    hand_over(toolchain.command(words[0]).args(&words[1..]))
}
