//! What is compared: a worker for each backend and BLAS, all on the same GPU, and one for the CPU.

use super::timing::Request;
use super::{Cell, NAME, NoTime, Options};
use crate::worker::{self, CPU, Gpu, Setup, Worker, registry::Problem};
use std::io;

pub struct Side {
    pub worker: Worker,
    /// The chosen GPU, or why this side cannot use it.
    pub gpu: Result<Gpu, String>,
}

impl Side {
    pub fn is_cpu(&self) -> bool {
        self.worker.setup.blas.as_deref() == Some(CPU)
    }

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
        _ if backends.len() == 1 => vec![Some("rocblas".into()), Some("builtin".into()), Some(CPU.into())],
        _ => vec![None],
    };
    let mut workers = Vec::new();
    for backend in &backends {
        for blas in choices.iter().filter(|blas| blas.as_deref() != Some(CPU)) {
            workers.push(Worker::start(Setup { blas: blas.clone(), ..backend.clone() })?);
        }
    }
    // A side that leaves a GPU out numbers the rest differently, so names are those of the side with the most.
    let gpus = workers.iter().rev().map(|worker| &worker.gpus[..]).max_by_key(|gpus| gpus.len()).unwrap_or_default();
    let chosen = match &options.device {
        Some(name) if !gpus.is_empty() => Some(worker::gpu_named(name, gpus)?.clone()),
        _ => gpus.first().cloned(),
    };
    let mut sides =
        Vec::from_iter(workers.into_iter().map(|worker| Side { gpu: find_again(&worker, chosen.as_ref()), worker }));
    // Unless the user names it, the CPU is there only to be compared with a GPU.
    if choices.contains(&Some(CPU.into())) && (chosen.is_some() || !options.blas.is_empty()) {
        let worker = Worker::start(Setup { module: None, blas: Some(CPU.into()), ..backends[0].clone() })?;
        sides.push(Side { gpu: find_again(&worker, worker.gpus.first()), worker });
    }
    Ok(sides)
}

fn find_again(worker: &Worker, chosen: Option<&Gpu>) -> Result<Gpu, String> {
    let same = worker.gpus.iter().find(|gpu| chosen.is_some_and(|chosen| chosen.id.eq_ignore_ascii_case(&gpu.id)));
    let explain = |problem: &Problem| match problem {
        // The problem's own words blame the variable, which we have set.
        Problem { lacks_rocblas: true, .. } if worker.setup.blas.is_some() => {
            "rocBLAS cannot serve this GPU; the doctor says why".into()
        }
        // If another side has the GPU, there is nothing to mend.
        _ if chosen.is_some() => problem.cause.clone(),
        _ => problem.to_string(),
    };
    same.cloned().ok_or_else(|| match chosen {
        _ if !worker.problems.is_empty() => worker.problems.iter().map(explain).collect::<Vec<_>>().join("\n"),
        Some(gpu) => format!("it does not offer {} at {}", gpu.description, gpu.id),
        None => "it offers no GPU".into(),
    })
}
