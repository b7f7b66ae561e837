//! What is compared: a worker for each backend and BLAS, all on the same GPU.

use super::timing::Request;
use super::{Cell, NAME, NoTime, Options};
use crate::worker::{self, Gpu, Setup, Worker, registry::Problem};
use std::io;

pub struct Side {
    pub worker: Worker,
    /// The chosen GPU, or why this side cannot use it.
    pub gpu: Result<Gpu, String>,
}

impl Side {
    pub fn label(&self) -> String {
        let Setup { module, blas, .. } = &self.worker.setup;
        let parts: Vec<String> = module.iter().map(|module| module.display().to_string()).chain(blas.clone()).collect();
        parts.join(", ")
    }

    pub fn ask(&mut self, request: Request) -> Cell {
        let gpu = self.gpu.as_mut().map_err(|_| NoTime::Unavailable)?;
        self.worker.ask(gpu, request).map_err(|loss| NoTime::Failed(loss.to_string()))?
    }
}

pub fn start(options: &Options) -> io::Result<Vec<Side>> {
    let backends = options.shared.setups(NAME)?;
    let choices: Vec<Option<String>> = match options.blas.clone() {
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
    // A side that leaves a GPU out numbers the rest differently, so names are those of the side with the most.
    let gpus = workers.iter().rev().map(|worker| &worker.gpus).max_by_key(|gpus| gpus.len()).expect("there is a side");
    let chosen = match &options.device {
        Some(name) if !gpus.is_empty() => Some(worker::gpu_named(name, gpus)?.clone()),
        _ => gpus.first().cloned(),
    };
    Ok(workers.into_iter().map(|worker| Side { gpu: find_again(&worker, chosen.as_ref()), worker }).collect())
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
