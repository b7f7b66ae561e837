//! Builds `driver/check.cpp` for the GPU at hand and runs each of its groups of cases.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use libtest_mimic::{Failed, Trial};
use xtask::engine::files;

use crate::{compiler, in_crate, in_library, output_of};

pub fn trials() -> Vec<Trial> {
    let chip = support::gpu_chip();
    let obstacle = match (support::hip_compiler(), &chip) {
        (None, _) => Some(support::NO_ROCM),
        (_, None) => Some("no usable GPU"),
        _ => None,
    };
    let huge_unwanted = std::env::var_os("GGML_HIP_TEST_HUGE").is_none();
    let huge_obstacle = obstacle.or(huge_unwanted.then_some("needs 10 GB on a real GPU; set GGML_HIP_TEST_HUGE=1"));
    let groups = ["f32", "f16", "bf16", "solve", "rules", "graph", "repeat"].map(|group| (group, obstacle));
    let trial = |(group, obstacle)| {
        let chip = chip.clone();
        support::trial(format!("results::{group}"), obstacle, move || run(&chip.ok_or("no usable GPU")?, group))
    };
    groups.into_iter().chain([("huge", huge_obstacle)]).map(trial).collect()
}

fn run(chip: &str, group: &str) -> Result<(), Failed> {
    static DRIVER: OnceLock<Result<PathBuf, String>> = OnceLock::new();
    let driver = DRIVER.get_or_init(|| build_driver(chip)).as_ref()?;
    output_of(Command::new(driver).arg(group))?;
    Ok(())
}

fn build_driver(chip: &str) -> Result<PathBuf, String> {
    let name = format!("blas-check-{}{}", chip.replace(':', "_"), std::env::consts::EXE_SUFFIX);
    let driver = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut command = compiler(chip)?;
    command
        .arg("-I")
        .arg(in_library(""))
        .args(files::matching(&in_library(""), "*.hip"))
        .arg(in_crate("tests/blas/driver/check.cpp"));
    output_of(command.args(["--hip-link", "-frtlib-add-rpath", "-o"]).arg(&driver))?;
    Ok(driver)
}
