//! `ggml-hip bench`: times matrix products and whole layers with each BLAS and on the CPU, or with several modules.

mod cases;
mod json;
mod layers;
mod sides;
mod text;
mod timing;

use crate::{options::Shared, progress, worker::child};
use cases::Case;
use clap::value_parser;
use ggml_hip_sys::ggml_type;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sides::Side;
use std::io::{self, Write};
use std::process::ExitCode;
use timing::Request;

pub const NAME: &str = "bench";
const AFTER_HELP: &str = "Ratios are speeds over that of the first side that is available. The exit status is 1 if a case fails or none is timed.";

/// Times matrix products and whole layers: the GPU with each BLAS beside the CPU, or one module beside another
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Options {
    /// Use tiny shapes and few rounds, to try the command
    #[arg(long)]
    quick: bool,
    /// Time M rows of weights by N columns, each K long, in place of the usual shapes
    #[arg(long, value_name = "MxNxK", value_parser = cases::parse_shape)]
    shape: Vec<[i64; 3]>,
    /// Types of weights [default: f32,f16,q4_K,q8_0]
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',', value_parser = cases::parse_type)]
    types: Vec<ggml_type>,
    /// Values of GGML_HIP_BLAS to compare, or cpu [default for one backend: rocblas,builtin,cpu]
    #[arg(long, value_delimiter = ',', value_parser = ["rocblas", "builtin", "auto", "cpu"])]
    blas: Vec<String>,
    /// Timed rounds for each case and side [default: 15, or 3 with --quick]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// Use this GPU, such as ROCm1, and not the first
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    #[command(flatten)]
    shared: Shared,
}

/// What one side made of one case: the seconds that it took in each round.
type Cell = Result<Vec<f64>, NoTime>;

/// Why a side has no time for a case, as the JSON report gives it.
#[derive(Serialize, Deserialize)]
#[serde(tag = "status", content = "detail", rename_all = "lowercase")]
enum NoTime {
    Unavailable,
    Unsupported,
    Failed(String),
}

struct Statistics {
    median: f64,
    /// The range of the middle half of the rounds, over the median.
    spread: f64,
}

impl Statistics {
    fn of(rounds: &[f64]) -> Statistics {
        let mut sorted = rounds.to_vec();
        sorted.sort_by(f64::total_cmp);
        let quantile = |share: f64| {
            let position = share * (sorted.len() - 1) as f64;
            let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
            below + (above - below) * position.fract()
        };
        Statistics { median: quantile(0.5), spread: (quantile(0.75) - quantile(0.25)) / quantile(0.5) }
    }
}

struct Row {
    case: Case,
    cells: Vec<Cell>,
}

impl Row {
    /// The speed of a side over that of `base`.
    fn ratio(&self, side: usize, base: usize) -> Option<f64> {
        let median = |side: usize| Some(Statistics::of(self.cells[side].as_ref().ok()?).median);
        Some(median(base)? / median(side)?)
    }
}

/// The mean of a side's ratios, over the rows that both it and `base` timed.
fn geometric_mean(rows: &[Row], side: usize, base: usize) -> Option<f64> {
    let logarithms: Vec<f64> = rows.iter().filter_map(|row| row.ratio(side, base)).map(f64::ln).collect();
    (!logarithms.is_empty()).then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

fn groups(rows: &[Row]) -> impl Iterator<Item = (&'static str, &[Row])> {
    rows.chunk_by(|a, b| a.case.group == b.case.group).map(|rows| (rows[0].case.group, rows))
}

/// For each group that the CPU has timed too, the mean of a side's speed over the CPU's.
fn over_cpu(sides: &[Side], rows: &[Row], side: usize) -> Vec<(&'static str, f64)> {
    let Some(cpu) = sides.iter().position(Side::is_cpu).filter(|cpu| *cpu != side) else { return Vec::new() };
    groups(rows).filter_map(|(group, rows)| Some((group, geometric_mean(rows, side, cpu)?))).collect()
}

pub fn run(options @ &Options { quick, ref shared, .. }: &Options) -> io::Result<ExitCode> {
    if shared.worker {
        let mut prepared = None;
        return child::serve(shared, |gpu, request| timing::answer(gpu, request, &mut prepared));
    }
    let cases = shared.select(cases::all(quick, &options.shape, &options.types)?, Case::name)?;
    if shared.list {
        let names: Vec<String> = cases.iter().map(Case::name).collect();
        let list = if shared.json { format!("{:#}", json!(names)) } else { names.join("\n") };
        return writeln!(io::stdout(), "{list}").map(|()| ExitCode::SUCCESS);
    }
    let rounds = options.rounds.unwrap_or(if quick { 3 } else { 15 });
    let mut sides = sides::start(options)?;
    let mut output: Box<dyn Write> = if shared.json { Box::new(io::sink()) } else { Box::new(io::stdout()) };
    text::sides(&mut output, &sides)?;

    let mut rows = Vec::new();
    if sides.iter().any(|side| side.gpu.is_ok()) {
        let table = text::Table::new(&cases, &sides);
        table.heading(&mut output, rounds)?;
        for &case in &cases {
            let bar = progress::show(&case.name(), rows.len(), cases.len());
            let row = Row { case, cells: measure(&mut sides, case, rounds, quick) };
            drop(bar);
            table.row(&mut output, &row)?;
            rows.push(row);
        }
        table.means(&mut output, &rows)?;
        text::blas_in_use(&mut output, &sides)?;
        text::against_cpu(&mut output, &sides, &rows)?;
    }
    if shared.json {
        writeln!(io::stdout(), "{:#}", json::report(&sides, &rows))?;
    }
    let cells = || rows.iter().flat_map(|row| &row.cells);
    let is_sound = cells().any(Result::is_ok) && !cells().any(|cell| matches!(cell, Err(NoTime::Failed(_))));
    Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The sides take turns, in an order that reverses each round, so that heat and clocks treat them alike.
fn measure(sides: &mut [Side], case: Case, rounds: u32, is_quick: bool) -> Vec<Cell> {
    let has_gpu = sides.iter().any(|side| !side.is_cpu());
    let prepare = |side: &mut Side| match (side.is_cpu(), case.group) {
        // These compare one BLAS with another, and would keep a CPU busy for many minutes.
        (true, "gemm" | "models") if has_gpu => Err(NoTime::Unavailable),
        // A CPU takes so long over a prompt that it does not matter where the weights come from.
        (is_cpu, _) => side.ask(Request::prepare(case, is_quick || (is_cpu && case.size[1] > 8))),
    };
    let mut cells: Vec<Cell> = sides.iter_mut().map(prepare).collect();
    let mut order: Vec<usize> = (0..sides.len()).collect();
    for round in 0..rounds {
        for &side in &order {
            // A CPU may take seconds over a layer.
            let has_had_enough = round >= 3 && has_gpu && sides[side].is_cpu() && case.layer.is_some();
            if cells[side].is_ok() && !has_had_enough {
                cells[side] = sides[side].ask(Request::Round);
            }
        }
        order.reverse();
    }
    cells
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_and_the_spread_ignore_an_outlier() {
        let Statistics { median, spread } = Statistics::of(&[5.0, 900.0, 3.0, 4.0, 1.0]);
        assert_eq!((median, spread), (4.0, 0.5));
    }
}
