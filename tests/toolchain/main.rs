//! Builds with the real ROCm. None of these tests needs a GPU.

#[cfg(unix)]
mod compilers;
mod cpu;
mod dependents;
mod exports;
#[cfg(unix)]
mod guest;
#[cfg(unix)]
mod interrupts;
mod isa;
mod prefix;
mod project;
mod registration;
mod scratch_build;
#[cfg(unix)]
mod script_runs;
mod shipping;
mod upstream;

use libtest_mimic::Arguments;
use std::process::ExitCode;

fn main() -> ExitCode {
    let trials = [
        dependents::all(),
        shipping::all(),
        exports::all(),
        registration::all(),
        #[cfg(unix)]
        guest::all(),
        #[cfg(unix)]
        compilers::all(),
        isa::all(),
        upstream::all(),
        #[cfg(unix)]
        interrupts::all(),
        #[cfg(unix)]
        script_runs::all(),
        cpu::all(),
    ];
    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect());
    project::remove_all();
    conclusion.exit_code()
}
