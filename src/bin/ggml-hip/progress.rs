//! A progress bar on standard error, where that is a terminal.

use std::io::{self, IsTerminal, Write};

/// Fits the narrowest usual terminal, since a line that wraps cannot be redrawn.
const LINE_WIDTH: usize = 79;
const BAR_WIDTH: usize = 20;

pub struct Progress {
    started: usize,
    total: usize,
    is_shown: bool,
}

impl Progress {
    pub fn new(total: usize) -> Progress {
        Progress { started: 0, total, is_shown: io::stderr().is_terminal() }
    }

    pub fn start(&mut self, case: &str) {
        let bar = "#".repeat(BAR_WIDTH * self.started / self.total);
        self.started += 1;
        self.draw(&format!("[{bar:<BAR_WIDTH$}] {}/{} {case}", self.started, self.total));
    }

    /// Makes room for other output.
    pub fn clear(&self) {
        self.draw("");
    }

    fn draw(&self, line: &str) {
        if self.is_shown {
            let _ = io::stderr().write_all(format!("\r{line:<LINE_WIDTH$.LINE_WIDTH$}\r").as_bytes());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
