//! `ggml-hip selftest`: runs ggml's operations on each GPU, and compares the results with the CPU's.

mod cases;
mod check;
mod guards;
mod json;
mod outcome;
mod sweep;
mod text;

use crate::worker::{self, Gpu, Loss, Worker, child};
use crate::{options::Shared, progress};
use cases::{Case, Tier};
use outcome::{Outcome, Status, Tally};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

pub const NAME: &str = "selftest";

/// After so many in a row the GPU is taken for stuck, and each further case would only wait out its time.
const MOST_HANGS: usize = 3;

/// Checks ggml's operations on each GPU against the CPU
#[derive(clap::Args)]
#[command(after_help = "The exit status is 0 only if there is a GPU, and on each some case passes and none fails.")]
pub struct Options {
    /// Run only the cases with tiny shapes
    #[arg(long)]
    quick: bool,
    /// Show every case, with its error
    #[arg(long, short)]
    verbose: bool,
    /// Test only this GPU, such as ROCm0
    #[arg(long, value_name = "NAME")]
    device: Vec<String>,
    /// Draw other inputs
    #[arg(long, value_name = "NUMBER", default_value = "0")]
    seed: u64,
    #[command(flatten)]
    shared: Shared,
}

/// What happened on one GPU.
struct Run<'a> {
    gpu: Gpu,
    module: Option<PathBuf>,
    results: Vec<Checked<'a>>,
}

struct Checked<'a> {
    case: &'a Case,
    outcome: Outcome,
    time: Duration,
}

pub fn run(&Options { quick, verbose, ref device, seed, ref shared }: &Options) -> io::Result<ExitCode> {
    let mut cases = cases::all();
    if shared.worker {
        // Both ends have the same list, so a request is the name of a case and a seed.
        return child::serve(shared, |gpu, (name, seed): (String, u64)| {
            let case = cases.iter().find(|case| case.name == name).expect("the parent has the same cases");
            match case.group() {
                cases::TYPES_GROUP => sweep::run(gpu, case, &cases, seed),
                _ => check::run(gpu, case, seed).unwrap_or_else(|early| early),
            }
        });
    }
    cases.retain(|case| case.tier == Tier::Quick || !quick);
    let cases = shared.select(cases, |case| case.name.clone())?;
    if shared.list {
        let list = if shared.json { format!("{:#}", json::list(&cases)) } else { text::list(&cases) };
        return writeln!(io::stdout(), "{list}").map(|()| ExitCode::SUCCESS);
    }

    let workers = shared.setups(NAME)?.into_iter().map(Worker::start).collect::<io::Result<Vec<_>>>()?;
    let gpus: Vec<Gpu> = workers.iter().flat_map(|worker| worker.gpus.clone()).collect();
    // Without any GPU, the problems say more than a wrong name would.
    let named = device.iter().filter(|_| !gpus.is_empty()).map(|name| Ok(&worker::gpu_named(name, &gpus)?.name));
    let wanted: Vec<&String> = named.collect::<io::Result<_>>()?;
    let is_any_without_gpu = workers.iter().any(|worker| worker.gpus.is_empty());
    let problems: Vec<String> = workers.iter().flat_map(problems).collect();
    let output: Box<dyn Write> = if shared.json { Box::new(io::sink()) } else { Box::new(io::stdout()) };
    let mut printer = text::Printer { output, is_verbose: verbose };

    let mut runs = Vec::new();
    for mut worker in workers {
        for gpu in worker.gpus.clone().into_iter().filter(|gpu| wanted.is_empty() || wanted.contains(&&gpu.name)) {
            runs.push(test(&mut worker, gpu, &cases, seed, &mut printer)?);
        }
    }
    let passed = !is_any_without_gpu && runs.iter().all(|run| Tally::of(&run.results).is_success());
    printer.verdict(&problems, &runs, passed)?;
    if shared.json {
        writeln!(io::stdout(), "{:#}", json::report(&runs, &problems, seed, passed))?;
    }
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn problems(worker: &Worker) -> Vec<String> {
    let empty_module = worker.setup.module.iter().filter(|_| worker.gpus.is_empty());
    empty_module
        .map(|module| format!("{} offers no GPU.", module.display()))
        .chain(worker.problems.iter().map(ToString::to_string))
        .collect()
}

fn test<'a>(
    worker: &mut Worker,
    gpu: Gpu,
    cases: &'a [Case],
    seed: u64,
    printer: &mut text::Printer,
) -> io::Result<Run<'a>> {
    let mut run = Run { gpu, module: worker.setup.module.clone(), results: Vec::new() };
    printer.heading(&run)?;
    let mut reason_to_stop = None;
    for group in cases.chunk_by(|a, b| a.group() == b.group()) {
        for case in group {
            let bar = progress::show(&case.name, run.results.len(), cases.len());
            let start = Instant::now();
            let outcome = match &reason_to_stop {
                Some(reason) => Outcome::new(Status::NotRun, reason),
                None if !case.fits_ggml => Outcome::new(Status::Skipped, "this ggml has no such operation or form"),
                None => attempt(worker, &mut run.gpu, case, seed),
            };
            let checked = Checked { case, outcome, time: start.elapsed() };
            drop(bar);
            printer.case(&checked)?;
            run.results.push(checked);
            reason_to_stop = reason_to_stop.or_else(|| reason_for_stopping(&run.results));
        }
        printer.group(&run.results[run.results.len() - group.len()..])?;
    }
    printer.total(&run, reason_to_stop.as_deref())?;
    Ok(run)
}

fn attempt(worker: &mut Worker, gpu: &mut Gpu, case: &Case, seed: u64) -> Outcome {
    match worker.ask(gpu, (&case.name, seed)) {
        Ok(outcome) => outcome,
        Err(loss @ Loss::Crashed(_)) => Outcome::new(Status::Crashed, loss),
        Err(loss @ Loss::Hung(_)) => Outcome::new(Status::Hung, loss),
        Err(loss @ Loss::NoRestart(_)) => Outcome::new(Status::NotRun, loss),
    }
}

fn reason_for_stopping(results: &[Checked]) -> Option<String> {
    let latest = || results.iter().rev().map(|checked| &checked.outcome);
    if latest().filter(|it| it.status != Status::Skipped).take_while(|it| it.status == Status::Hung).count()
        >= MOST_HANGS
    {
        return Some(format!("{MOST_HANGS} cases in a row hung"));
    }
    latest().next().filter(|outcome| outcome.status == Status::NotRun).map(|outcome| outcome.detail.clone())
}
