//! The built-in BLAS: the machine code that the real compiler makes of it, and its results on a GPU.

#[cfg(feature = "cli")]
mod end_to_end;
#[cfg(feature = "cli")]
mod linked;
mod machine_code;
mod results;
mod tiling;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    // SAFETY: no other thread of this program has started.
    unsafe { std::env::set_var("GGML_HIP_BLAS", "builtin") };
    let mut trials = machine_code::trials();
    trials.extend(results::trials());
    trials.push(tiling::trial());
    #[cfg(feature = "cli")]
    trials.extend(end_to_end::trials());
    #[cfg(not(feature = "cli"))]
    trials.push(support::trial("end_to_end", Some("the feature `cli`, which has the wrapper of ggml, is off"), || ()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A file of the built-in BLAS, or its folder for an empty name.
fn in_library(name: &str) -> PathBuf {
    in_crate("crates/ggml-hip-build/native/blas").join(name)
}

/// The HIP compiler, with the flags that the build script gives it for these files.
fn compiler(chip: &str) -> Result<Command, String> {
    let mut command = support::hip_compiler().ok_or(support::NO_ROCM)?;
    command.args(["-x", "hip", "-O3", "-std=gnu++17", "-fPIC"]).arg(format!("--offload-arch={chip}"));
    Ok(command)
}

/// Runs a command and returns its standard output; on failure, everything it printed.
fn output_of(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    if output.status.success() {
        Ok(stdout)
    } else {
        Err(format!("{command:?}: {}\n{stdout}{}", output.status, String::from_utf8_lossy(&output.stderr)))
    }
}
