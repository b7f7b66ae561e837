//! The error of a job that failed: the part of its log that tells why.

use crate::util::error::Error;
use crate::util::tool::{self, blame_memory};
use std::fs;
use std::path::Path;
use std::process::{Command, ExitStatus};

/// Within the work folder. The job's own log is among the temporary files.
const KEPT_LOG: &str = "failure.log";
const LINES_BEFORE: usize = 10;
const MOST_LINES: usize = 60;
const LONGEST_LINE: usize = 1000;

pub fn describe(name: &str, command: &Command, status: ExitStatus, log_file: &Path) -> Error {
    let log = fs::read(log_file).unwrap_or_default();
    let log = String::from_utf8_lossy(&log);
    let outcome = if status.success() { "it wrote no output".into() } else { status.to_string() };
    let mut what = format!("compiling {name} failed ({outcome})\n$ {}\n{}", tool::display(command), excerpt(&log));
    let kept = command.get_current_dir().expect("jobs run in the work folder").join(KEPT_LOG);
    if !log.is_empty() && fs::copy(log_file, &kept).is_ok() {
        what += &format!("\nthe whole log is in {}", kept.display());
    }
    blame_memory(Error::new(what), status, &log)
}

/// The lines around the first error, which the later ones usually follow from. Without one, the last lines.
fn excerpt(log: &str) -> String {
    let first_error = log.lines().position(|line| line.contains("error: "));
    let start = match first_error {
        Some(index) => index.saturating_sub(LINES_BEFORE),
        None => log.lines().count().saturating_sub(MOST_LINES),
    };
    let shortened = |line: &str| match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.into(),
    };
    log.lines().skip(start).take(MOST_LINES).map(shortened).collect::<Vec<_>>().join("\n")
}
