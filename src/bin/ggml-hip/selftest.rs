//! `ggml-hip selftest`: runs ggml's operations on each GPU, and compares the results with the CPU's.

mod cases;
mod check;
mod guards;
mod json;
mod outcome;
mod text;

use crate::options::{self, flag, repeatable, valued};
use crate::progress::Progress;
use crate::worker::{self, Gpu, Loss, Worker, child};
use cases::{Case, Tier};
use clap::{ArgMatches, Command, value_parser};
use outcome::{Outcome, Status, Tally};
use serde_json::json;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

pub const NAME: &str = "selftest";

/// After so many in a row the GPU is taken for stuck, and each further case would only wait out its time.
const MOST_HANGS: usize = 3;

pub fn command() -> Command {
    Command::new(NAME)
        .about("Checks ggml's operations on each GPU against the CPU")
        .after_help("The exit status is 0 only if there is a GPU, and on each some case passes and none fails.")
        .arg(flag("quick", "Run only the cases with tiny shapes"))
        .arg(flag("verbose", "Show every case, with its error").short('v'))
        .arg(repeatable("device", "NAME", "Test only this GPU, such as ROCm0"))
        .arg(valued("seed", "NUMBER", "Draw other inputs").value_parser(value_parser!(u64)).default_value("0"))
        .args(options::shared())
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

pub fn run(arguments: &ArgMatches) -> io::Result<ExitCode> {
    if arguments.get_flag("worker") {
        return child::serve(arguments, check::answer);
    }
    let mut cases = cases::all();
    cases.retain(|case| case.tier == Tier::Quick || !arguments.get_flag("quick"));
    let cases = options::select(arguments, cases, |case| case.name.clone())?;
    let as_json = arguments.get_flag("json");
    if arguments.get_flag("list") {
        let list = if as_json { format!("{:#}", json::list(&cases)) } else { text::list(&cases) };
        return writeln!(io::stdout(), "{list}").map(|()| ExitCode::SUCCESS);
    }

    let workers = options::setups(NAME, arguments)?.into_iter().map(Worker::start).collect::<io::Result<Vec<_>>>()?;
    let wanted = wanted_gpus(arguments, &workers)?;
    let is_any_without_gpu = workers.iter().any(|worker| worker.gpus.is_empty());
    let problems: Vec<String> = workers.iter().flat_map(problems).collect();
    let seed = options::defaulted(arguments, "seed");
    let output: Box<dyn Write> = if as_json { Box::new(io::sink()) } else { Box::new(io::stdout()) };
    let mut printer = text::Printer { output, is_verbose: arguments.get_flag("verbose") };

    let mut runs = Vec::new();
    for mut worker in workers {
        for gpu in worker.gpus.clone().into_iter().filter(|gpu| wanted.is_empty() || wanted.contains(&gpu.name)) {
            runs.push(test(&mut worker, gpu, &cases, seed, &mut printer)?);
        }
    }
    let passed = !is_any_without_gpu && runs.iter().all(|run| Tally::of(&run.results).is_success());
    printer.verdict(&problems, &runs, passed)?;
    if as_json {
        writeln!(io::stdout(), "{:#}", json::report(&runs, &problems, seed, passed))?;
    }
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn wanted_gpus(arguments: &ArgMatches, workers: &[Worker]) -> io::Result<Vec<String>> {
    let gpus = || workers.iter().flat_map(|worker| &worker.gpus);
    if gpus().next().is_none() {
        return Ok(Vec::new());
    }
    let spelling = |name: String| match gpus().find(|gpu| gpu.name.eq_ignore_ascii_case(&name)) {
        Some(gpu) => Ok(gpu.name.clone()),
        None => Err(worker::unknown_gpu(&name, gpus())),
    };
    options::all(arguments, "device").into_iter().map(spelling).collect()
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
    let mut progress = Progress::new(cases.len());
    let mut reason_to_stop = None;
    for group in cases.chunk_by(|a, b| a.group() == b.group()) {
        for case in group {
            progress.start(&case.name);
            let start = Instant::now();
            let outcome = match &reason_to_stop {
                Some(reason) => Outcome::new(Status::NotRun, reason),
                None => attempt(worker, &mut run.gpu, case, seed),
            };
            let checked = Checked { case, outcome, time: start.elapsed() };
            progress.clear();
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
    match worker.ask(gpu, json!({ "case": case.name, "seed": seed })) {
        Ok(reply) => Outcome::from_json(&reply),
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
