//! How a case can end, and how many ended in each way. The fields and the statuses appear in the JSON report.

use super::Checked;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Passed,
    /// The device does not offer the operation.
    Skipped,
    Wrong,
    NotFinite,
    StrayWrite,
    /// ggml returned an error.
    Error,
    Crashed,
    Hung,
    NotRun,
}

impl Status {
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().expect("a status is written as its name").into()
    }

    pub fn is_failure(self) -> bool {
        !matches!(self, Status::Passed | Status::Skipped | Status::NotRun)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    /// That of the worst element, where the result was compared and is finite.
    pub error: Option<f64>,
    pub detail: String,
}

impl Outcome {
    pub fn new(status: Status, detail: impl ToString) -> Outcome {
        Outcome { status, error: None, detail: detail.to_string() }
    }
}

#[derive(Serialize)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub not_run: usize,
}

impl Tally {
    pub fn of(results: &[Checked]) -> Tally {
        let count = |test: fn(Status) -> bool| results.iter().filter(|checked| test(checked.outcome.status)).count();
        Tally {
            passed: count(|status| status == Status::Passed),
            failed: count(Status::is_failure),
            skipped: count(|status| status == Status::Skipped),
            not_run: count(|status| status == Status::NotRun),
        }
    }

    pub fn is_success(&self) -> bool {
        self.passed > 0 && self.failed + self.not_run == 0
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:>4} passed", self.passed)?;
        let others = [(self.failed, "FAILED"), (self.skipped, "skipped"), (self.not_run, "not run")];
        others
            .iter()
            .filter(|(count, _)| *count > 0)
            .try_for_each(|(count, word)| write!(formatter, ", {count} {word}"))
    }
}
