//! `ggml-hip doctor`: what was built, what the machine has, and how to mend what is wrong.

mod json;
mod stream;
mod text;
mod versions;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use ggml_hip_sys::devices;
use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

pub const NAME: &str = "doctor";

pub fn command() -> Command {
    Command::new(NAME)
        .about("Shows which GPUs this build can use, and the fix for each problem")
        .after_help("The exit status is 1 if no GPU is usable.")
        .arg(Arg::new("json").long("json").action(ArgAction::SetTrue).help("Print JSON"))
        .arg(Arg::new(stream::OPTION).long(stream::OPTION).value_parser(value_parser!(i32)).hide(true))
}

pub fn run(arguments: &ArgMatches) -> io::Result<ExitCode> {
    if let Some(device) = arguments.get_one(stream::OPTION) {
        return Ok(stream::make(*device));
    }
    let mut report = devices::report();
    stream::leave_out_those_that_fail(&mut report)?;
    let mut output = io::stdout().lock();
    let written = if arguments.get_flag("json") {
        writeln!(output, "{:#}", json::describe(&report, &settings()))
    } else {
        text::write(&mut output, &report, &settings())
    };
    match written {
        // A reader such as `head` may stop early.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error),
        _ if report.usable().next().is_some() => Ok(ExitCode::SUCCESS),
        _ => Ok(ExitCode::FAILURE),
    }
}

type Settings = BTreeMap<String, String>;

/// The variables that ggml, HIP and rocBLAS read. No others, since the output is pasted into public reports.
fn settings() -> Settings {
    let prefixes = ["GGML_", "HIP_", "HSA_", "ROCR_", "ROCBLAS_", "ROCM_PATH", "CUDA_VISIBLE_DEVICES"];
    std::env::vars_os()
        .map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()))
        .filter(|(name, _)| prefixes.iter().any(|prefix| name.starts_with(prefix)))
        .collect()
}
