//! What is compared: a worker for each backend and BLAS, all on the same GPU.

use super::{Cell, NAME};
use crate::ggml::registry::Problem;
use crate::options;
use crate::worker::{self, Gpu, Setup, Worker};
use clap::ArgMatches;
use serde_json::Value;
use std::io;

pub struct Side {
    pub worker: Worker,
    /// Or why this side cannot use it.
    pub gpu: Result<Gpu, String>,
}

impl Side {
    pub fn label(&self) -> String {
        let Setup { module, blas, .. } = &self.worker.setup;
        let parts: Vec<String> = module.iter().map(|module| module.display().to_string()).chain(blas.clone()).collect();
        parts.join(", ")
    }

    /// The error is what to show in place of a time.
    pub fn ask(&mut self, request: Value) -> Result<Value, Cell> {
        let gpu = self.gpu.as_mut().map_err(|_| Cell::Unavailable)?;
        let reply = self.worker.ask(gpu, request).map_err(|loss| Cell::Failed(loss.to_string()))?;
        match reply["error"].as_str() {
            Some(error) => Err(Cell::Failed(error.into())),
            None if reply["unsupported"] == true => Err(Cell::Unsupported),
            None => Ok(reply),
        }
    }
}

pub fn start(arguments: &ArgMatches) -> io::Result<Vec<Side>> {
    let backends = options::setups(NAME, arguments)?;
    let choices: Vec<Option<String>> = match options::all::<String>(arguments, "blas") {
        named if !named.is_empty() => named.into_iter().map(Some).collect(),
        _ if backends.len() == 1 => vec![Some("rocblas".into()), Some("builtin".into())],
        _ => vec![None],
    };
    let mut workers = Vec::new();
    for backend in backends {
        for blas in &choices {
            workers.push(Worker::start(Setup { blas: blas.clone(), ..backend.clone() })?);
        }
    }
    let chosen = choose_gpu(&workers, arguments.get_one("device"))?;
    Ok(workers.into_iter().map(|worker| Side { gpu: find_again(&worker, chosen.as_ref()), worker }).collect())
}

/// A side that leaves a GPU out numbers the rest differently, so names are those of the side with the most.
fn choose_gpu(workers: &[Worker], name: Option<&String>) -> io::Result<Option<Gpu>> {
    let gpus = workers.iter().rev().map(|worker| &worker.gpus).max_by_key(|gpus| gpus.len()).expect("there is a side");
    match name {
        Some(name) if !gpus.is_empty() => {
            let named = gpus.iter().find(|gpu| gpu.name.eq_ignore_ascii_case(name));
            named.cloned().map(Some).ok_or_else(|| worker::unknown_gpu(name, gpus.iter()))
        }
        _ => Ok(gpus.first().cloned()),
    }
}

fn find_again(worker: &Worker, chosen: Option<&Gpu>) -> Result<Gpu, String> {
    let same = worker.gpus.iter().find(|gpu| chosen.is_some_and(|chosen| chosen.id.eq_ignore_ascii_case(&gpu.id)));
    // If another side has the GPU, there is nothing to mend.
    let explain = |problem: &Problem| if chosen.is_some() { problem.cause.clone() } else { problem.to_string() };
    same.cloned().ok_or_else(|| match chosen {
        _ if !worker.problems.is_empty() => worker.problems.iter().map(explain).collect::<Vec<_>>().join("\n"),
        Some(gpu) => format!("it does not offer {} at {}", gpu.description, gpu.id),
        None => "it offers no GPU".into(),
    })
}
