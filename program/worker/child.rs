//! The worker's own end: it names its GPUs, then answers requests until its input closes.

use super::registry::{self, announced_blas};
use super::{Gpu, Greeting, REPLY_MARK};
use crate::options::Shared;
use ggml_hip_sys::wrapper::backend::Backend;
use serde::{Serialize, de::DeserializeOwned};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

/// Replies to each request with what `answer` makes of it, on the GPU that the request names.
pub fn serve<Request: DeserializeOwned, Answer: Serialize>(
    options: &Shared,
    mut answer: impl FnMut(&Rc<Backend>, Request) -> Answer,
) -> io::Result<ExitCode> {
    let lines = listen();
    // SAFETY: the only other thread just reads lines, and the user chose the module.
    let find_gpus = || unsafe { registry::find(options.backend.first().map(PathBuf::as_path)) };
    let found = match if options.on_cpu { Ok(registry::cpu()) } else { find_gpus() } {
        Ok(found) => found,
        Err(error) => return send(Greeting::Err(error)).map(|()| ExitCode::FAILURE),
    };
    let describe = |registry::Gpu { name, description, id, .. }: &_| {
        let blas = announced_blas(name);
        Gpu { name: name.clone(), description: description.clone(), id: id.clone(), blas }
    };
    send(Greeting::Ok((found.gpus.iter().map(describe).collect(), found.problems)))?;
    let mut in_use = None;
    for line in lines {
        let (name, request): (String, Request) = serde_json::from_str(&line)?;
        let gpu = found.gpus.iter().find(|gpu| gpu.name == name).expect("the parent names a listed GPU");
        let kept = in_use.take().filter(|(last, _)| *last == name).map(|(_, backend)| backend);
        let backend = kept.map_or_else(|| gpu.open(), Ok).map_err(io::Error::other)?;
        send((answer(&backend, request), announced_blas(&name)))?;
        in_use = Some((name, backend));
    }
    Ok(ExitCode::SUCCESS)
}

fn send(message: impl Serialize) -> io::Result<()> {
    io::stdout().write_all(format!("{REPLY_MARK}{}\n", serde_json::to_string(&message)?).as_bytes())
}

fn listen() -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        let _ = io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line));
        drop(sender);
        // If the parent was killed while a kernel hung, nobody else would end this process.
        thread::sleep(Duration::from_secs(15));
        std::process::abort();
    });
    lines
}
