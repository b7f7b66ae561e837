//! The timings for people, printed as they come.

use super::cases::Case;
use super::sides::Side;
use super::{NoTime, Row, Statistics, geometric_mean, groups, over_cpu};
use std::io::{Result, Write};

const CELL_WIDTH: usize = 30;
const RATIO_WIDTH: usize = 8;

pub fn sides(out: &mut impl Write, sides: &[Side]) -> Result<()> {
    for (number, side) in (1..).zip(sides) {
        let state = match &side.gpu {
            Ok(gpu) => format!("{}, {}", gpu.name, gpu.description),
            Err(reason) => format!("unavailable: {}", reason.replace('\n', "\n    ")),
        };
        writeln!(out, "[{number}] {}: {state}", side.label())?;
    }
    if sides.iter().all(|side| side.gpu.is_err()) {
        writeln!(out, "No GPU is usable, so nothing was timed.")?;
    }
    Ok(())
}

/// What each side says that it used, which only the end of the run shows.
pub fn blas_in_use(out: &mut impl Write, sides: &[Side]) -> Result<()> {
    let usable = (1..)
        .zip(sides)
        .filter(|(_, side)| !side.is_cpu())
        .filter_map(|(number, side)| Some((number, side.gpu.as_ref().ok()?)));
    let told: Vec<String> =
        usable.map(|(number, gpu)| format!("[{number}] {}", gpu.blas.as_deref().unwrap_or("does not tell"))).collect();
    if told.is_empty() { Ok(()) } else { writeln!(out, "\nBLAS in use: {}", told.join(", ")) }
}

pub fn against_cpu(out: &mut impl Write, sides: &[Side], rows: &[Row]) -> Result<()> {
    for (index, side) in sides.iter().enumerate() {
        for (group, ratio) in over_cpu(sides, rows, index) {
            let work = match group {
                "prompt" => "prompts",
                "token" => "single tokens",
                "layer" => "whole layers",
                _ => "these shapes",
            };
            let (faster, slower, times) =
                if ratio >= 1.0 { ("GPU", "CPU", ratio) } else { ("CPU", "GPU", 1.0 / ratio) };
            writeln!(
                out,
                "On {work}, the {faster} is {} times as fast as the {slower} ({}).",
                figure(times),
                side.label()
            )?;
        }
    }
    Ok(())
}

pub struct Table {
    name_width: usize,
    /// Those that are available. Ratios are to the first.
    sides: Vec<usize>,
}

impl Table {
    pub fn new(cases: &[Case], sides: &[Side]) -> Table {
        let sides = (0..sides.len()).filter(|&side| sides[side].gpu.is_ok()).collect();
        Table { name_width: cases.iter().map(|case| case.name().len()).fold(24, usize::max), sides }
    }

    pub fn heading(&self, out: &mut impl Write, rounds: u32) -> Result<()> {
        writeln!(out, "\nThe median of {rounds} rounds. The spread is the range of their middle half.\n")?;
        let cell = |side: usize| columns(&format!("[{}] us", side + 1), "TFLOP/s", "spread");
        self.line(out, "m x n x k", cell, |side| format!("[{}]/[{}]", side + 1, self.sides[0] + 1))
    }

    pub fn row(&self, out: &mut impl Write, row: &Row) -> Result<()> {
        let cell = |side: usize| match row.cells[side].as_deref().map(Statistics::of) {
            Ok(Statistics { median, spread }) => {
                columns(&figure(median * 1e6), &figure(row.case.teraflops(median)), &format!("{:.1}%", spread * 100.0))
            }
            Err(NoTime::Unavailable) => "-".into(),
            Err(NoTime::Unsupported) => "unsupported".into(),
            Err(NoTime::Failed(_)) => "FAILED".into(),
        };
        self.line(out, &row.case.name(), cell, |side| ratio(row.ratio(side, self.sides[0])))?;
        for (number, cell) in (1..).zip(&row.cells) {
            if let Err(NoTime::Failed(cause)) = cell {
                writeln!(out, "    [{number}] {}", cause.replace('\n', "\n    "))?;
            }
        }
        Ok(())
    }

    pub fn means(&self, out: &mut impl Write, rows: &[Row]) -> Result<()> {
        if self.sides[1..].iter().all(|&side| geometric_mean(rows, side, self.sides[0]).is_none()) {
            return Ok(());
        }
        writeln!(out)?;
        groups(rows).filter(|(_, group)| group.len() < rows.len()).chain([("all", rows)]).try_for_each(
            |(name, rows)| {
                self.line(
                    out,
                    &format!("geometric mean, {name}"),
                    |_| String::new(),
                    |side| ratio(geometric_mean(rows, side, self.sides[0])),
                )
            },
        )
    }

    fn line(
        &self,
        out: &mut impl Write,
        name: &str,
        cell: impl Fn(usize) -> String,
        ratio: impl Fn(usize) -> String,
    ) -> Result<()> {
        let cells: String = self.sides.iter().map(|&side| format!("{:>CELL_WIDTH$}", cell(side))).collect();
        let ratios: String = self.sides[1..].iter().map(|&side| format!(" {:>RATIO_WIDTH$}", ratio(side))).collect();
        writeln!(out, "{name:<0$}{cells}{ratios}", self.name_width)
    }
}

fn columns(time: &str, speed: &str, spread: &str) -> String {
    format!("{time} {speed:>8} {spread:>7}")
}

fn ratio(ratio: Option<f64>) -> String {
    ratio.map_or("-".into(), |ratio| format!("{ratio:.3}"))
}

/// Writes a number with at least three significant digits.
fn figure(value: f64) -> String {
    match value {
        ..0.01 => format!("{value:.2e}"),
        _ => format!("{value:.*}", (2.0 - value.log10().floor()).max(0.0) as usize),
    }
}
