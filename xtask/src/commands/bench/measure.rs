//! Times a piece of work, with all the processes that it starts.

use std::process::Command;
use std::time::{Duration, Instant};
use xtask::engine::error::{Error, IoContext, Result};
use xtask::engine::process::{self, Usage};
use xtask::engine::tool::display;

#[derive(Debug, Clone, Copy, Default)]
pub struct Measure {
    pub cpu: f64,
    pub wall: f64,
    /// Of the largest single process, in bytes.
    pub peak_memory: u64,
}

impl Measure {
    pub fn add(&mut self, other: Measure, weight: f64) {
        self.cpu += other.cpu * weight;
        self.wall += other.wall * weight;
        self.peak_memory = self.peak_memory.max(other.peak_memory);
    }
}

/// Counts our own CPU time too. The peak memory is left for the caller, who knows the jobs.
pub fn of<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Measure)> {
    let (start, cpu) = (Instant::now(), process::cpu_time_so_far());
    let value = work()?;
    let cpu = (process::cpu_time_so_far() - cpu).as_secs_f64();
    Ok((value, Measure { cpu, wall: start.elapsed().as_secs_f64(), peak_memory: 0 }))
}

pub fn of_command(command: &mut Command) -> Result<Measure> {
    let start = Instant::now();
    let mut child = command.spawn().doing("run", command.get_program().as_ref())?;
    loop {
        match process::poll(&mut child).doing("wait for", command.get_program().as_ref())? {
            None => std::thread::sleep(Duration::from_millis(20)),
            Some((status, Usage { cpu, peak_memory })) if status.success() => {
                return Ok(Measure { cpu: cpu.as_secs_f64(), wall: start.elapsed().as_secs_f64(), peak_memory });
            }
            Some((status, _)) => return Err(Error::new(format!("`{}` failed ({status})", display(command)))),
        }
    }
}
