//! The options that `selftest` and `bench` share.

use crate::worker::Setup;
use clap::{Arg, ArgAction, ArgMatches, value_parser};
use std::io::{Error, Result};
use std::path::PathBuf;
use std::time::Duration;

pub fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

pub fn valued(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help)
}

pub fn repeatable(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    valued(name, value, help).action(ArgAction::Append)
}

pub fn shared() -> [Arg; 7] {
    [
        Arg::new("filter")
            .value_name("FILTER")
            .action(ArgAction::Append)
            .help("Run only cases whose name contains one of these; * stands for any text"),
        repeatable("skip", "FILTER", "Leave out cases whose name contains this"),
        flag("list", "Name the cases, and run nothing"),
        flag("json", "Print JSON"),
        repeatable(
            "backend",
            "FILE",
            "Use this ggml backend module in place of the linked backend [default: $GGML_BACKEND_PATH]",
        )
        .value_parser(value_parser!(PathBuf)),
        valued("timeout", "SECONDS", "Take a case for hung after this long")
            .value_parser(value_parser!(u32).range(1..))
            .default_value("120"),
        flag("worker", "Serve the process that started this one").hide(true),
    ]
}

pub fn all<T: Clone + Send + Sync + 'static>(arguments: &ArgMatches, name: &str) -> Vec<T> {
    arguments.get_many(name).into_iter().flatten().cloned().collect()
}

pub fn defaulted<T: Copy + Send + Sync + 'static>(arguments: &ArgMatches, name: &str) -> T {
    *arguments.get_one(name).expect("the option has a default")
}

/// One for each module, or one for the linked backend.
pub fn setups(subcommand: &'static str, arguments: &ArgMatches) -> Result<Vec<Setup>> {
    let timeout = Duration::from_secs(defaulted::<u32>(arguments, "timeout").into());
    let setup = |module| Setup { subcommand, module, blas: None, timeout };
    let (origin, files) = match (all::<PathBuf>(arguments, "backend"), std::env::var_os("GGML_BACKEND_PATH")) {
        (files, _) if !files.is_empty() => ("--backend", files),
        (_, Some(file)) if !file.is_empty() => ("GGML_BACKEND_PATH", vec![file.into()]),
        _ => return Ok(vec![setup(None)]),
    };
    if let Some(missing) = files.iter().find(|file| !file.is_file()) {
        return Err(Error::other(format!(
            "{origin} names {}, which is not a file. Give the path of a backend module, such as libggml-hip.so",
            missing.display()
        )));
    }
    Ok(files.into_iter().map(Some).map(setup).collect())
}

/// Keeps the cases that the filters ask for. A filter that matches nothing is a mistake, and never a quiet success.
pub fn select<T>(arguments: &ArgMatches, mut cases: Vec<T>, name: impl Fn(&T) -> String) -> Result<Vec<T>> {
    let [wanted, unwanted] = ["filter", "skip"].map(|option| all::<String>(arguments, option));
    if let Some(idle) = wanted.iter().find(|filter| !cases.iter().any(|case| matches(filter, &name(case)))) {
        return Err(Error::other(format!("no case matches `{idle}`. --list names the cases")));
    }
    let any_matches = |filters: &[String], case: &T| filters.iter().any(|filter| matches(filter, &name(case)));
    cases.retain(|case| (wanted.is_empty() || any_matches(&wanted, case)) && !any_matches(&unwanted, case));
    if cases.is_empty() {
        return Err(Error::other("--skip leaves no case. --list names the cases"));
    }
    Ok(cases)
}

fn matches(filter: &str, name: &str) -> bool {
    let (filter, name) = (filter.to_lowercase(), name.to_lowercase());
    filter.split('*').try_fold(name.as_str(), |rest, part| Some(rest.split_once(part)?.1)).is_some()
}
