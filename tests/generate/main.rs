//! `examples/generate`: its numbers against PyTorch's, its downloads, and its answers to bad input.

#[path = "../../examples/generate/main.rs"]
mod example;

mod downloads;
mod input;
mod program;
mod reference;

use libtest_mimic::Arguments;
use std::process::ExitCode;

fn main() -> ExitCode {
    if program::is_requested() {
        return example::main();
    }
    let trials = [reference::all(), downloads::all(), input::all()];
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit_code()
}
