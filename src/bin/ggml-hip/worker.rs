//! All work on a GPU happens in a child process, because ggml aborts on any error, a kernel can hang, and the BLAS
//! is chosen once in a process. Requests and replies are lines of JSON.

pub mod child;
mod process;

use crate::ggml::registry::Problem;
use process::Process;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use std::{env, fmt, io};

/// Starts each reply, as drivers also print to standard output.
const REPLY_MARK: &str = "ggml-hip reply: ";

/// A short limit for the cases must not cut short the driver's start.
const LEAST_START_TIME: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Setup {
    pub subcommand: &'static str,
    pub module: Option<PathBuf>,
    /// In place of the user's `GGML_HIP_BLAS`.
    pub blas: Option<String>,
    pub timeout: Duration,
}

#[derive(Clone)]
pub struct Gpu {
    pub name: String,
    pub description: String,
    pub id: String,
    /// As `GGML_HIP_BLAS` spells it, once the backend has told.
    pub blas: Option<String>,
}

impl Gpu {
    pub fn to_json(&self) -> Value {
        json!({ "name": self.name, "description": self.description, "id": self.id, "blas": self.blas })
    }
}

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
        let greeting = match process.receive(setup.timeout.max(LEAST_START_TIME)) {
            Ok(greeting) => greeting,
            Err(loss) => {
                let problems = vec![Problem { cause: format!("while the backend started, {loss}"), fix: None }];
                return Ok(Worker { setup, gpus: Vec::new(), problems, process: None });
            }
        };
        if let Some(error) = greeting["error"].as_str() {
            return Err(io::Error::other(error));
        }
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let gpu = |gpu: &Value| Gpu {
            name: text(&gpu["name"]),
            description: text(&gpu["description"]),
            id: text(&gpu["id"]),
            blas: gpu["blas"].as_str().map(String::from),
        };
        let problem = |problem: &Value| Problem {
            cause: text(&problem["cause"]),
            fix: problem["fix"].as_str().map(String::from),
        };
        let list = |key: &str| greeting[key].as_array().into_iter().flatten();
        let (gpus, problems) = (list("gpus").map(gpu).collect(), list("problems").map(problem).collect());
        Ok(Worker { setup, gpus, problems, process: Some(process) })
    }

    /// After a loss, the next request goes to a new process.
    pub fn ask(&mut self, gpu: &mut Gpu, request: Value) -> Result<Value, Loss> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.restart(gpu).map_err(Loss::NoRestart)?,
        };
        process.send(&json!({ "gpu": gpu.name, "request": request }));
        let mut reply = process.receive(self.setup.timeout)?;
        self.process = Some(process);
        gpu.blas = reply["blas"].as_str().map(String::from).or(gpu.blas.take());
        Ok(reply["answer"].take())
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
    command.envs(setup.blas.iter().map(|blas| ("GGML_HIP_BLAS", blas)));
    // ggml would start a debugger for each abort, and cuBLAS would cut f32 to 11 bits.
    for (name, value) in [("GGML_NO_BACKTRACE", "1"), ("NVIDIA_TF32_OVERRIDE", "0")] {
        if env::var_os(name).is_none() {
            command.env(name, value);
        }
    }
    Ok(command)
}

/// The error for a `--device` that no worker has.
pub fn unknown_gpu<'a>(name: &str, gpus: impl Iterator<Item = &'a Gpu>) -> io::Error {
    let known: Vec<String> = gpus.map(|gpu| format!("{} ({})", gpu.name, gpu.description)).collect();
    io::Error::other(format!("there is no GPU named {name}. Give --device one of: {}", known.join(", ")))
}
