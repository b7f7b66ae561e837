//! All work on a GPU happens in a child process, because ggml aborts on any error, a kernel can hang, and the BLAS
//! is chosen once in a process. Each message between the two is a line of JSON.

pub mod child;
mod process;
pub mod registry;

use process::Process;
use registry::Problem;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use std::{env, fmt, io};

/// Starts each reply, as drivers also print to standard output.
const REPLY_MARK: &str = "ggml-hip reply: ";

/// A short limit for the cases must not cut short the driver's start.
const LEAST_START_TIME: Duration = Duration::from_secs(60);

/// As a `Setup`'s BLAS, it makes the worker offer the CPU in place of the GPUs.
pub const CPU: &str = "cpu";

/// How to start a worker.
#[derive(Clone)]
pub struct Setup {
    pub subcommand: &'static str,
    pub module: Option<PathBuf>,
    /// The worker gets this in place of the user's `GGML_HIP_BLAS`.
    pub blas: Option<String>,
    pub timeout: Duration,
}

/// A GPU as its worker describes it. The fields are also keys of the JSON reports.
#[derive(Clone, Serialize, Deserialize)]
pub struct Gpu {
    pub name: String,
    pub description: String,
    pub id: String,
    /// As `GGML_HIP_BLAS` spells it, once the backend has told.
    pub blas: Option<String>,
}

/// A worker's first message: its GPUs and why there are not more, or why its module does not load.
type Greeting = Result<(Vec<Gpu>, Vec<Problem>), String>;

/// Why no reply came.
pub enum Loss {
    /// How it ended, and its last output.
    Crashed(String),
    Hung(Duration),
    /// The successor of a lost process did not start.
    NoRestart(String),
}

impl fmt::Display for Loss {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Loss::Crashed(account) => write!(formatter, "the process ended with {account}"),
            Loss::Hung(limit) => write!(formatter, "no answer in {} s; --timeout allows more", limit.as_secs()),
            Loss::NoRestart(cause) => write!(formatter, "no new process could start: {cause}"),
        }
    }
}

pub struct Worker {
    pub setup: Setup,
    pub gpus: Vec<Gpu>,
    pub problems: Vec<Problem>,
    process: Option<Process>,
}

impl Worker {
    /// A backend that crashes or hangs as it starts has no GPUs, and that as its problem.
    pub fn start(setup: Setup) -> io::Result<Worker> {
        let mut process = Process::spawn(&mut command(&setup)?)?;
        let greeting: Greeting = match process.receive(setup.timeout.max(LEAST_START_TIME)) {
            Ok(greeting) => greeting,
            Err(loss) => {
                let problems = vec![Problem::without_fix(format!("while the backend started, {loss}"))];
                return Ok(Worker { setup, gpus: Vec::new(), problems, process: None });
            }
        };
        let (gpus, problems) = greeting.map_err(io::Error::other)?;
        Ok(Worker { setup, gpus, problems, process: Some(process) })
    }

    /// After a loss, the next request goes to a new process.
    pub fn ask<Answer: DeserializeOwned>(&mut self, gpu: &mut Gpu, request: impl Serialize) -> Result<Answer, Loss> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.restart(gpu).map_err(Loss::NoRestart)?,
        };
        process.send((&gpu.name, request));
        let (answer, blas): (Answer, Option<String>) = process.receive(self.setup.timeout)?;
        self.process = Some(process);
        gpu.blas = blas.or(gpu.blas.take());
        Ok(answer)
    }

    fn restart(&self, gpu: &Gpu) -> Result<Process, String> {
        let Worker { gpus, problems, process, .. } = Worker::start(self.setup.clone()).map_err(|it| it.to_string())?;
        let is_there = gpus.iter().any(|other| (&other.name, &other.id) == (&gpu.name, &gpu.id));
        process.filter(|_| is_there).ok_or_else(|| {
            problems.iter().fold(format!("{} is gone", gpu.name), |text, problem| format!("{text}; {}", problem.cause))
        })
    }
}

fn command(setup: &Setup) -> io::Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.args([setup.subcommand, "--worker"]);
    if let Some(module) = &setup.module {
        command.arg("--backend").arg(module);
    }
    match setup.blas.as_deref() {
        Some(CPU) => command.arg("--on-cpu"),
        blas => command.envs(blas.map(|blas| ("GGML_HIP_BLAS", blas))),
    };
    // ggml would start a debugger for each abort, and cuBLAS would cut f32 to 11 bits.
    for (name, value) in [("GGML_NO_BACKTRACE", "1"), ("NVIDIA_TF32_OVERRIDE", "0")] {
        if env::var_os(name).is_none() {
            command.env(name, value);
        }
    }
    Ok(command)
}

/// The GPU that `--device` names.
pub fn gpu_named<'a>(name: &str, gpus: &'a [Gpu]) -> io::Result<&'a Gpu> {
    gpus.iter().find(|gpu| gpu.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let known: Vec<String> = gpus.iter().map(|gpu| format!("{} ({})", gpu.name, gpu.description)).collect();
        io::Error::other(format!("there is no GPU named {name}. Give --device one of: {}", known.join(", ")))
    })
}
