//! The self-test's findings for people, printed as they come.

use super::cases::Case;
use super::outcome::{Status, Tally};
use super::{Checked, Run};
use std::collections::BTreeSet;
use std::io::{Result, Write};

pub fn list(cases: &[Case]) -> String {
    let width = cases.iter().map(|case| case.name.len()).max().unwrap_or(0);
    let line = |case: &Case| format!("{:<width$}  {}", case.name, number(case.tolerance));
    cases.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn number(error: f64) -> String {
    if error == 0.0 { "0".into() } else { format!("{error:.1e}") }
}

pub struct Printer {
    pub output: Box<dyn Write>,
    pub is_verbose: bool,
}

impl Printer {
    pub fn heading(&mut self, run: &Run) -> Result<()> {
        let blas = run.gpu.blas.as_ref().map(|blas| format!(", BLAS {blas}")).unwrap_or_default();
        let module = run.module.as_ref().map(|module| format!(", from {}", module.display())).unwrap_or_default();
        writeln!(self.output, "{}: {}{blas}{module}", run.gpu.name, run.gpu.description)
    }

    pub fn case(&mut self, Checked { case, outcome, .. }: &Checked) -> Result<()> {
        if !self.is_verbose && !outcome.status.is_failure() {
            return Ok(());
        }
        let status = outcome.status.name();
        let status = if outcome.status.is_failure() { status.to_uppercase() } else { status };
        let error = outcome.error.map(|error| format!(": error {}, allowed {}", number(error), number(case.tolerance)));
        writeln!(self.output, "  {status} {}{}", case.name, error.unwrap_or_default())?;
        outcome.detail.lines().try_for_each(|line| writeln!(self.output, "      {line}"))
    }

    pub fn group(&mut self, results: &[Checked]) -> Result<()> {
        writeln!(self.output, "  {:<12}{}", results[0].case.group(), Tally::of(results))
    }

    pub fn total(&mut self, run: &Run, reason_to_stop: Option<&str>) -> Result<()> {
        let seconds: f64 = run.results.iter().map(|checked| checked.time.as_secs_f64()).sum();
        writeln!(self.output, "  {:<12}{}, in {seconds:.1} s", "all", Tally::of(&run.results))?;
        let skipped = run.results.iter().filter(|checked| checked.outcome.status == Status::Skipped);
        for reason in skipped.map(|checked| &checked.outcome.detail).collect::<BTreeSet<_>>() {
            writeln!(self.output, "  Skipped where {reason}.")?;
        }
        if let Some(reason) = reason_to_stop {
            writeln!(self.output, "  Stopped because {reason}.")?;
        }
        writeln!(self.output)
    }

    pub fn verdict(&mut self, problems: &[String], runs: &[Run], passed: bool) -> Result<()> {
        problems.iter().try_for_each(|problem| writeln!(self.output, "Problem: {problem}"))?;
        let has_only_skips = |run: &Run| Tally::of(&run.results).skipped == run.results.len();
        let verdict = match runs {
            [] => "FAILED: no GPU is usable, so nothing was tested.",
            _ if passed => "Passed.",
            _ if runs.iter().all(has_only_skips) => "FAILED: every case was skipped, so nothing was tested.",
            _ => "FAILED.",
        };
        writeln!(self.output, "{verdict}")
    }
}
