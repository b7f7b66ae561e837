//! The `ggml-hip` program.

mod doctor;

use clap::Command;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments = Command::new("ggml-hip")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Tools for ggml on AMD GPUs")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommand(doctor::command())
        .get_matches();
    let outcome = match arguments.subcommand() {
        Some((doctor::NAME, arguments)) => doctor::run(arguments),
        _ => unreachable!("clap accepts only the subcommands above"),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}
