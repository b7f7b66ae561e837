//! `ggml-hip bench`: times matrix products with each BLAS, or with each of several backend modules.

mod json;
mod products;
mod sides;
mod text;
mod timing;

use crate::options::{self, flag, repeatable, valued};
use crate::progress::Progress;
use crate::worker::child;
use clap::{ArgMatches, Command, value_parser};
use products::Product;
use serde_json::json;
use sides::Side;
use std::io::{self, Write};
use std::process::ExitCode;

pub const NAME: &str = "bench";

pub fn command() -> Command {
    Command::new(NAME)
        .about("Times matrix products: the vendor's BLAS beside the built-in one, or one module beside another")
        .after_help(
            "Ratios are speeds over that of the first side. The exit status is 1 if a case fails or none is timed.",
        )
        .arg(flag("quick", "Use tiny shapes and few rounds, to try the command"))
        .arg(
            repeatable(
                "shape",
                "MxNxK",
                "Time M rows of weights by N columns, each K long, in place of the usual shapes",
            )
            .value_parser(products::parse_shape),
        )
        .arg(
            repeatable("type", "TYPE", "Types of weights [default: f32,f16,q4_K,q8_0]")
                .value_delimiter(',')
                .value_parser(products::parse_type),
        )
        .arg(
            repeatable("blas", "BLAS", "Values of GGML_HIP_BLAS to compare [default for one backend: rocblas,builtin]")
                .value_delimiter(',')
                .value_parser(["rocblas", "builtin", "auto"]),
        )
        .arg(
            valued("rounds", "COUNT", "Timed rounds for each case and side [default: 15, or 3 with --quick]")
                .value_parser(value_parser!(u32).range(1..)),
        )
        .arg(valued("device", "NAME", "Use this GPU, such as ROCm1, and not the first"))
        .args(options::shared())
}

/// What one side made of one product.
enum Cell {
    /// The seconds for one product in each round.
    Timed(Vec<f64>),
    Unavailable,
    Unsupported,
    Failed(String),
}

struct Statistics {
    median: f64,
    /// The range of the middle half of the rounds, over the median.
    spread: f64,
}

impl Cell {
    fn statistics(&self) -> Option<Statistics> {
        let Cell::Timed(rounds) = self else { return None };
        let mut sorted = rounds.clone();
        sorted.sort_by(f64::total_cmp);
        let quantile = |share: f64| {
            let position = share * (sorted.len() - 1) as f64;
            let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
            below + (above - below) * position.fract()
        };
        Some(Statistics { median: quantile(0.5), spread: (quantile(0.75) - quantile(0.25)) / quantile(0.5) })
    }
}

struct Row {
    product: Product,
    cells: Vec<Cell>,
}

impl Row {
    /// The speed of a side over that of the first.
    fn ratio(&self, side: usize) -> Option<f64> {
        Some(self.cells[0].statistics()?.median / self.cells[side].statistics()?.median)
    }
}

/// Over the rows that both sides timed.
fn geometric_mean(rows: &[Row], side: usize) -> Option<f64> {
    let logarithms: Vec<f64> = rows.iter().filter_map(|row| row.ratio(side)).map(f64::ln).collect();
    (!logarithms.is_empty()).then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

pub fn run(arguments: &ArgMatches) -> io::Result<ExitCode> {
    if arguments.get_flag("worker") {
        return child::serve(arguments, timing::answer);
    }
    let (is_quick, as_json) = (arguments.get_flag("quick"), arguments.get_flag("json"));
    let products = products::all(is_quick, options::all(arguments, "shape"), options::all(arguments, "type"))?;
    let products = options::select(arguments, products, Product::name)?;
    if arguments.get_flag("list") {
        let names: Vec<String> = products.iter().map(Product::name).collect();
        let list = if as_json { format!("{:#}", json!(names)) } else { names.join("\n") };
        return writeln!(io::stdout(), "{list}").map(|()| ExitCode::SUCCESS);
    }
    let rounds = arguments.get_one("rounds").copied().unwrap_or(if is_quick { 3 } else { 15 });
    let mut sides = sides::start(arguments)?;
    let mut output: Box<dyn Write> = if as_json { Box::new(io::sink()) } else { Box::new(io::stdout()) };
    text::sides(&mut output, &sides)?;

    let mut rows = Vec::new();
    if sides.iter().any(|side| side.gpu.is_ok()) {
        let table = text::Table::new(&products, sides.len());
        table.heading(&mut output, rounds)?;
        let mut progress = Progress::new(products.len());
        for product in products {
            progress.start(&product.name());
            let row = Row { product, cells: measure(&mut sides, product, rounds, is_quick) };
            progress.clear();
            table.row(&mut output, &row)?;
            rows.push(row);
        }
        table.means(&mut output, &rows)?;
        text::blas_in_use(&mut output, &sides)?;
    }
    if as_json {
        writeln!(io::stdout(), "{:#}", json::report(&sides, &rows))?;
    }
    let cells = || rows.iter().flat_map(|row| &row.cells);
    let is_sound =
        cells().any(|cell| matches!(cell, Cell::Timed(_))) && !cells().any(|cell| matches!(cell, Cell::Failed(_)));
    Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The sides take turns, in an order that reverses each round, so that heat and clocks treat them alike.
fn measure(sides: &mut [Side], product: Product, rounds: u32, is_quick: bool) -> Vec<Cell> {
    let prepare = |side: &mut Side| match side.ask(timing::preparation(product, is_quick)) {
        Ok(_) => Cell::Timed(Vec::new()),
        Err(cell) => cell,
    };
    let mut cells: Vec<Cell> = sides.iter_mut().map(prepare).collect();
    let mut order: Vec<usize> = (0..sides.len()).collect();
    for _ in 0..rounds {
        for &side in &order {
            let Cell::Timed(times) = &mut cells[side] else { continue };
            match sides[side].ask(json!(timing::ROUND)) {
                Ok(reply) => times.push(reply["seconds"].as_f64().expect("a round's reply is its time")),
                Err(cell) => cells[side] = cell,
            }
        }
        order.reverse();
    }
    cells
}
