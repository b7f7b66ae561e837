//! The `ggml-hip` program, which explains, checks and times the backend that it is built with.

mod bench;
mod doctor;
mod kernels;
mod options;
mod progress;
mod report;
mod selftest;
mod tolerance;
mod worker;

use clap::{Command, CommandFactory, FromArgMatches};
use std::io::ErrorKind;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments = Command::new("ggml-hip")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Tools for ggml on AMD GPUs")
        .args(report::arguments())
        .args_conflicts_with_subcommands(true)
        .arg_required_else_help(true)
        .subcommands([doctor::command(), selftest::Options::command(), bench::Options::command(), kernels::command()])
        .get_matches();
    let outcome = match arguments.subcommand() {
        Some((doctor::NAME, arguments)) => doctor::run(arguments),
        Some((selftest::NAME, arguments)) => {
            selftest::run(&FromArgMatches::from_arg_matches(arguments).expect("clap checked"))
        }
        Some((bench::NAME, arguments)) => {
            bench::run(&FromArgMatches::from_arg_matches(arguments).expect("clap checked"))
        }
        Some((kernels::NAME, arguments)) => kernels::run(arguments),
        _ => report::run(&arguments),
    };
    outcome.unwrap_or_else(|error| {
        // A reader such as `head` may stop early, and wants no message.
        if error.kind() != ErrorKind::BrokenPipe {
            eprintln!("error: {error}");
        }
        ExitCode::from(2)
    })
}
