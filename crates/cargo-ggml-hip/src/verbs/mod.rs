//! The commands that work on a project's ggml. `cargo xtask` has some of them too, and calls these.

pub mod cache;
pub mod export;
pub mod program;
pub mod project;
pub mod trial;

use crate::engine::error::{IoContext, Result};
use crate::toolchain::{Toolchain, hand_over};
use std::process::ExitCode;

/// Set inside a private ROCm.
const INSIDE: &str = "GGML_HIP_PRIVATE_ROCM";

/// Starts this command anew inside a private ROCm, for work that runs the engine itself.
fn run_again_in(private: &Toolchain) -> Result<ExitCode> {
    let this = std::env::current_exe().doing("find", "this program".as_ref())?;
    hand_over(private.command(this).args(std::env::args_os().skip(1)))
}

fn scratch() -> Result<tempfile::TempDir> {
    tempfile::tempdir().doing("create a folder in", &std::env::temp_dir())
}
