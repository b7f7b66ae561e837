//! How a case can end.

use super::Checked;
use serde_json::{Value, json};
use std::fmt;

#[derive(Clone, Copy, PartialEq)]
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

const NAMES: [(Status, &str); 9] = [
    (Status::Passed, "passed"),
    (Status::Skipped, "skipped"),
    (Status::Wrong, "wrong"),
    (Status::NotFinite, "not-finite"),
    (Status::StrayWrite, "stray-write"),
    (Status::Error, "error"),
    (Status::Crashed, "crashed"),
    (Status::Hung, "hung"),
    (Status::NotRun, "not-run"),
];

impl Status {
    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(status, _)| *status == self).expect("every status has a name").1
    }

    pub fn is_failure(self) -> bool {
        !matches!(self, Status::Passed | Status::Skipped | Status::NotRun)
    }
}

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

    pub fn to_json(&self) -> Value {
        json!({ "status": self.status.name(), "error": self.error, "detail": self.detail })
    }

    pub fn from_json(value: &Value) -> Outcome {
        let status = NAMES.iter().find(|(_, name)| value["status"] == *name).map_or(Status::Error, |found| found.0);
        Outcome { status, error: value["error"].as_f64(), detail: value["detail"].as_str().unwrap_or_default().into() }
    }
}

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
