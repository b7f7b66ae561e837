//! The parent's end of a worker: its pipes, its time limits and its end.

use super::{Loss, REPLY_MARK};
use serde::{Serialize, de::DeserializeOwned};
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// Profilers need the process to leave in good order. A process stuck in the driver may never go, even when killed.
const TIME_TO_END: Duration = Duration::from_secs(10);
const LINES_KEPT: usize = 12;

pub struct Process {
    child: Child,
    /// Standard output and error as one stream, so that a crash's messages are those after the last reply.
    lines: Receiver<String>,
}

impl Process {
    pub fn spawn(command: &mut Command) -> io::Result<Process> {
        let (reader, writer) = io::pipe()?;
        let child = command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn();
        // The command holds the pipe's writing ends, and would keep it from ever closing.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).trim_end().to_owned()))
        });
        Ok(Process { child: child?, lines })
    }

    /// If the process has gone, `receive` tells how.
    pub fn send(&mut self, request: impl Serialize) {
        if let Some(input) = &mut self.child.stdin {
            let _ = input.write_all(format!("{}\n", serde_json::json!(request)).as_bytes());
        }
    }

    pub fn receive<Reply: DeserializeOwned>(&mut self, limit: Duration) -> Result<Reply, Loss> {
        let deadline = Instant::now() + limit;
        let mut output = VecDeque::new();
        while let Some(time_left) = deadline.checked_duration_since(Instant::now()) {
            let line = match self.lines.recv_timeout(time_left) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => {
                    output.push_front(self.wait().map_or("an unknown status".into(), |status| status.to_string()));
                    return Err(Loss::Crashed(Vec::from(output).join("\n")));
                }
            };
            if let Some(reply) = line.split_once(REPLY_MARK).and_then(|(_, reply)| serde_json::from_str(reply).ok()) {
                return Ok(reply);
            }
            relay(&line);
            if output.len() == LINES_KEPT {
                output.pop_front();
            }
            output.push_back(line);
        }
        let _ = self.child.kill();
        Err(Loss::Hung(limit))
    }

    fn wait(&mut self) -> Option<ExitStatus> {
        let deadline = Instant::now() + TIME_TO_END;
        while Instant::now() < deadline {
            match self.child.try_wait().ok()? {
                Some(status) => return Some(status),
                None => thread::sleep(Duration::from_millis(2)),
            }
        }
        None
    }
}

/// Whoever turns on the driver's log wants to see it.
fn relay(line: &str) {
    if std::env::var_os("AMD_LOG_LEVEL").is_some_and(|level| level != "0") {
        let _ = writeln!(io::stderr(), "{line}");
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        if self.wait().is_none() {
            let _ = self.child.kill();
        }
    }
}
