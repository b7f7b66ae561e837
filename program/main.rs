//! The program `ggml-hip`, which explains, checks and times the ggml that it is linked to. `cargo ggml-hip` links it to an
//! app's own.

mod bench;
mod doctor;
mod options;
mod progress;
mod report;
mod selftest;
mod tolerance;
mod worker;

use clap::{Parser, Subcommand};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

/// Tools for ggml on AMD GPUs
#[derive(Parser)]
#[command(name = "ggml-hip", version, args_conflicts_with_subcommands = true, arg_required_else_help = true)]
struct Options {
    /// Print the doctor, the self-test and the benchmark as Markdown, for a bug report
    #[arg(long)]
    report: bool,
    /// Make the report with tiny shapes
    #[arg(long, requires = "report")]
    quick: bool,
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    Doctor(doctor::Options),
    Selftest(selftest::Options),
    Bench(bench::Options),
    /// Prints the smallest GGML_HIP_KERNELS that runs these models at full speed
    Kernels {
        /// A GGUF file, any one part of a split one, a model of whisper.cpp, or a folder of them
        #[arg(required = true, value_name = "MODEL")]
        models: Vec<PathBuf>,
    },
}

fn main() -> ExitCode {
    let Options { quick, verb, .. } = Options::parse();
    let outcome = match verb {
        Some(Verb::Doctor(options)) => doctor::run(&options),
        Some(Verb::Selftest(options)) => selftest::run(&options),
        Some(Verb::Bench(options)) => bench::run(&options),
        Some(Verb::Kernels { models }) => Ok(ggml_hip_devices::models::print_kernel_set(&models)),
        None => report::run(quick),
    };
    outcome.unwrap_or_else(|error| {
        // A reader such as `head` may stop early, and wants no message.
        if error.kind() != ErrorKind::BrokenPipe {
            eprintln!("error: {error}");
        }
        ExitCode::from(2)
    })
}
