//! How many jobs may run: Cargo's jobserver, capped by `-j` and by free memory.

use jobserver::{Acquired, Client, HelperThread};
use std::sync::mpsc::{Receiver, channel};

/// This is above the peak of any one job.
const MEMORY_PER_JOB: u64 = 1 << 30;

pub fn limit(jobs: usize, free_memory: Option<u64>) -> usize {
    free_memory.map_or(jobs, |bytes| jobs.min((bytes / MEMORY_PER_JOB) as usize)).max(1)
}

pub struct Slots {
    limit: usize,
    server: Option<(HelperThread, Receiver<std::io::Result<Acquired>>)>,
    tokens: Vec<Acquired>,
    is_waiting: bool,
}

impl Slots {
    pub fn new(limit: usize, client: Option<&Client>) -> Slots {
        let (sender, receiver) = channel();
        let helper =
            client.and_then(|client| client.clone().into_helper_thread(move |token| drop(sender.send(token))).ok());
        Slots { limit, server: helper.map(|helper| (helper, receiver)), tokens: Vec::new(), is_waiting: false }
    }

    /// Whether one more job may start. If not, asks for a token for a later call. The first job runs on
    /// the token that Cargo holds for us.
    pub fn has_room(&mut self, running: usize) -> bool {
        self.collect();
        let Some((helper, _)) = &self.server else { return running < self.limit };
        if running < self.limit && running > self.tokens.len() && !self.is_waiting {
            helper.request_token();
            self.is_waiting = true;
        }
        running < self.limit && running <= self.tokens.len()
    }

    pub fn release_spare(&mut self, running: usize) {
        self.collect();
        self.tokens.truncate(running.saturating_sub(1));
    }

    fn collect(&mut self) {
        match self.server.as_ref().map(|(_, receiver)| receiver.try_recv()) {
            Some(Ok(Ok(token))) => {
                self.tokens.push(token);
                self.is_waiting = false;
            }
            // A broken jobserver leaves the plain limit.
            Some(Ok(Err(_))) => self.server = None,
            _ => {}
        }
    }
}
