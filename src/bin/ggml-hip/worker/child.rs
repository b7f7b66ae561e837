//! The worker's own end: it names its GPUs, then answers requests until its input closes.

use super::REPLY_MARK;
use crate::ggml::backend::Backend;
use crate::ggml::registry::{self, Gpu, announced_blas};
use clap::ArgMatches;
use serde_json::{Value, json};
use std::io::{self, Write};
use std::iter::Peekable;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

/// The requests for one GPU, up to the first for another.
pub struct Requests<'a> {
    gpu: &'a str,
    messages: &'a mut Peekable<mpsc::IntoIter<Value>>,
}

impl Requests<'_> {
    pub fn reply(&self, answer: Value) -> io::Result<()> {
        send(json!({ "answer": answer, "blas": announced_blas(self.gpu) }))
    }

    pub fn next_if(&mut self, is_wanted: impl FnOnce(&Value) -> bool) -> Option<Value> {
        let message = self.messages.next_if(|message| message["gpu"] == self.gpu && is_wanted(&message["request"]));
        message.map(|mut message| message["request"].take())
    }
}

impl Iterator for Requests<'_> {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        self.next_if(|_| true)
    }
}

/// `answer` takes every request and replies to each.
pub fn serve(arguments: &ArgMatches, answer: fn(&Backend, Requests) -> io::Result<()>) -> io::Result<ExitCode> {
    let mut messages = listen().into_iter().peekable();
    let found = match registry::find(arguments.get_one::<PathBuf>("backend").map(PathBuf::as_path)) {
        Ok(found) => found,
        Err(error) => return send(json!({ "error": error })).map(|()| ExitCode::FAILURE),
    };
    let describe = |gpu: &Gpu| json!({ "name": gpu.name, "description": gpu.description, "id": gpu.id, "blas": announced_blas(&gpu.name) });
    let problems: Value =
        found.problems.iter().map(|problem| json!({ "cause": problem.cause, "fix": problem.fix })).collect();
    send(json!({ "gpus": found.gpus.iter().map(describe).collect::<Value>(), "problems": problems }))?;
    while let Some(message) = messages.peek() {
        let gpu = found.gpus.iter().find(|gpu| message["gpu"] == gpu.name).expect("the parent names a listed GPU");
        answer(&gpu.open().map_err(io::Error::other)?, Requests { gpu: &gpu.name, messages: &mut messages })?;
    }
    Ok(ExitCode::SUCCESS)
}

fn send(value: Value) -> io::Result<()> {
    io::stdout().write_all(format!("{REPLY_MARK}{value}\n").as_bytes())
}

fn listen() -> mpsc::Receiver<Value> {
    let (sender, messages) = mpsc::channel();
    thread::spawn(move || {
        let mut requests = io::stdin().lines().map_while(|line| line.ok()?.parse().ok());
        let _ = requests.try_for_each(|request| sender.send(request));
        drop(sender);
        // If the parent was killed while a kernel hung, nobody else would end this process.
        thread::sleep(Duration::from_secs(15));
        std::process::abort();
    });
    messages
}
