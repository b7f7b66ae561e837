//! One line on the terminal: done, total and time left.

use std::fs::File;
use std::io::Write;
use std::time::{Duration, Instant};

const REDRAW_EVERY: Duration = Duration::from_millis(250);

pub struct Progress<'a> {
    terminal: Option<&'a File>,
    started: Instant,
    drawn: Option<Instant>,
}

/// Jobs, and their estimated cost. Cached jobs count as done but have no cost.
#[derive(Debug, Default)]
pub struct Tally {
    pub done: usize,
    pub total: usize,
    pub cost_done: u32,
    pub cost_left: u32,
}

impl<'a> Progress<'a> {
    pub fn new(terminal: Option<&'a File>) -> Progress<'a> {
        Progress { terminal, started: Instant::now(), drawn: None }
    }

    pub fn update(&mut self, tally: impl FnOnce() -> Tally) {
        let Some(mut terminal) = self.terminal else { return };
        if self.drawn.unwrap_or(self.started).elapsed() >= REDRAW_EVERY {
            self.drawn = Some(Instant::now());
            // The cursor goes back to the margin, so that Cargo's next line simply overwrites this one.
            let _ = write!(terminal, "\r{}\x1b[K\r", line(&tally(), self.started.elapsed()));
        }
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        if let (Some(mut terminal), Some(_)) = (self.terminal, self.drawn) {
            let _ = write!(terminal, "\r\x1b[K");
        }
    }
}

pub fn line(tally: &Tally, elapsed: Duration) -> String {
    let counts = format!("    Building ggml: {}/{}", tally.done, tally.total);
    if tally.cost_done == 0 {
        return counts;
    }
    match (elapsed.as_secs_f64() * f64::from(tally.cost_left) / f64::from(tally.cost_done)) as u64 {
        seconds @ ..90 => format!("{counts}, about {seconds} s left"),
        seconds => format!("{counts}, about {} min left", (seconds + 30) / 60),
    }
}
