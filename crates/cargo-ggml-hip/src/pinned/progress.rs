//! Shows how far a download is: on a terminal in one line that changes, and elsewhere in plain lines.

use crate::disk::human_size;
use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

pub struct Progress<'a> {
    file: &'a str,
    bytes: u64,
    is_terminal: bool,
    shown: Option<Instant>,
}

impl Progress<'_> {
    pub fn new(file: &str, bytes: u64) -> Progress<'_> {
        Progress { file, bytes, is_terminal: stderr().is_terminal(), shown: None }
    }

    pub fn show(&mut self, done: u64) {
        let pause = Duration::from_millis(if self.is_terminal { 100 } else { 10_000 });
        if self.shown.is_none_or(|shown| shown.elapsed() >= pause) {
            let share = if done > 0 { format!("{}% of ", done * 100 / self.bytes) } else { String::new() };
            let line = format!("Downloading {} ({share}{})", self.file, human_size(self.bytes));
            if self.is_terminal {
                eprint!("\r\x1b[K{line}")
            } else {
                eprintln!("{line}")
            }
            self.shown = Some(Instant::now());
        }
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        if self.is_terminal && self.shown.is_some() {
            eprint!("\r\x1b[K");
        }
    }
}
