//! The options that `selftest` and `bench` share, and what they select.

use crate::worker::Setup;
use clap::{Args, value_parser};
use std::io::{Error, Result};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Args)]
pub struct Shared {
    /// Run only cases whose name contains one of these; * stands for any text
    filter: Vec<String>,
    /// Leave out cases whose name contains this
    #[arg(long, value_name = "FILTER")]
    skip: Vec<String>,
    /// Name the cases, and run nothing
    #[arg(long)]
    pub list: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Use this ggml backend module in place of the linked backend [default: $GGML_BACKEND_PATH]
    #[arg(long, value_name = "FILE")]
    pub backend: Vec<PathBuf>,
    /// Take a case for hung after this long
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..), default_value = "120")]
    timeout: u32,
    /// Serve the process that started this one
    #[arg(long, hide = true)]
    pub worker: bool,
    /// As a worker, offer the CPU
    #[arg(long, hide = true)]
    pub on_cpu: bool,
}

impl Shared {
    /// Says how to start a worker for each module, or one for the linked backend.
    pub fn setups(&self, subcommand: &'static str) -> Result<Vec<Setup>> {
        let setup =
            |module| Setup { subcommand, module, blas: None, timeout: Duration::from_secs(self.timeout.into()) };
        let (origin, files) = match std::env::var_os("GGML_BACKEND_PATH") {
            _ if !self.backend.is_empty() => ("--backend", self.backend.clone()),
            Some(file) if !file.is_empty() => ("GGML_BACKEND_PATH", vec![file.into()]),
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

    /// Keeps the cases that the filters ask for. A filter that matches nothing is a mistake, never a quiet success.
    pub fn select<T>(&self, mut cases: Vec<T>, name: impl Fn(&T) -> String) -> Result<Vec<T>> {
        if let Some(idle) = self.filter.iter().find(|filter| !cases.iter().any(|case| matches(filter, &name(case)))) {
            return Err(Error::other(format!("no case matches `{idle}`. --list names the cases")));
        }
        let any_matches = |filters: &[String], case: &T| filters.iter().any(|filter| matches(filter, &name(case)));
        cases.retain(|case| {
            (self.filter.is_empty() || any_matches(&self.filter, case)) && !any_matches(&self.skip, case)
        });
        if cases.is_empty() {
            return Err(Error::other("--skip leaves no case. --list names the cases"));
        }
        Ok(cases)
    }
}

fn matches(filter: &str, name: &str) -> bool {
    let (filter, name) = (filter.to_lowercase(), name.to_lowercase());
    filter.split('*').try_fold(name.as_str(), |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_matches_its_parts_in_order_and_in_any_case() {
        assert!(matches("MUL*q4_k", "mul_mat/vector/q4_K/11x1x512"));
        assert!(!matches("q4_k*mul", "mul_mat/vector/q4_K/11x1x512"));
    }
}
