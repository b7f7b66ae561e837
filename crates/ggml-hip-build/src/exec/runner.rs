//! Runs a graph of jobs: from the cache where it can, else in parallel, longest first, until the first failure.

#[cfg(all(test, unix))]
mod tests;

use crate::exec::cache::{Cache, Claim};
use crate::exec::dependencies::Fingerprints;
use crate::exec::entry::Entry;
use crate::exec::execution::{Execution, Finished};
use crate::exec::identity::{Identifier, Identity};
use crate::exec::job::{EMPTY, Graph, Protocol};
use crate::exec::movable::Movable;
use crate::exec::process::{self, Usage};
use crate::exec::progress::{Progress, Tally};
use crate::exec::slots::{self, Slots};
use crate::util::error::{Error, IoContext, Result, Warnings};
use crate::util::files;
use crate::util::system::System;
use blake3::{Hash, Hasher};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Between these, the pause grows with the time since a job last ended: a long job need not be noticed at once.
const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

pub struct Runner<'a> {
    /// Canonical, and holding the sources.
    pub work_dir: &'a Path,
    pub cache: &'a Cache,
    pub system: &'a System,
    pub launcher: &'a [String],
    pub jobs: usize,
    pub jobserver: Option<&'a jobserver::Client>,
    pub terminal: Option<&'a File>,
    pub warnings: &'a Warnings,
}

#[derive(Debug, Default)]
pub struct Report {
    /// The jobs that really ran, by index.
    pub ran: BTreeMap<usize, Usage>,
    /// The compilers and system headers that the outputs depend on.
    pub system_files: BTreeSet<PathBuf>,
}

enum State {
    /// A precompiled header that nothing has asked for.
    Unneeded,
    /// Its inputs are not made yet, or have not been looked up.
    Waiting,
    /// Not in the cache. Precompiled headers have no key.
    Missing(Option<Hash>),
    Running {
        key: Option<Hash>,
        execution: Box<Execution>,
        claim: Option<Claim>,
    },
    Done,
}

struct Run<'a, K> {
    runner: &'a Runner<'a>,
    graph: &'a Graph<K>,
    movable: Movable,
    identities: Vec<Identity>,
    fingerprints: Vec<Fingerprints>,
    states: Vec<State>,
    /// What each precompiled header read; its users depend on that too.
    precompiled_dependencies: BTreeMap<usize, Option<Vec<String>>>,
    report: Report,
}

impl Runner<'_> {
    pub fn run<K>(&self, graph: &Graph<K>) -> Result<Report> {
        let temporary = self.work_dir.join("temporary");
        files::remove_dir(&temporary)?;
        fs::create_dir_all(&temporary).doing("create", &temporary)?;
        graph.generated.iter().try_for_each(|(name, text)| files::write(&self.work_dir.join(name), text))?;
        files::write(&self.work_dir.join(EMPTY), "")?;
        let result = Run::new(self, graph).and_then(Run::finish);
        let _ = files::remove_dir(&temporary);
        self.cache.trim();
        result
    }
}

impl<'a, K> Run<'a, K> {
    fn new(runner: &'a Runner, graph: &'a Graph<K>) -> Result<Self> {
        let Runner { cache, system, work_dir, launcher, warnings, .. } = *runner;
        let (movable, files) = (Movable::new(&graph.movable), BTreeMap::new());
        let mut identifier = Identifier { cache, system, work_dir, launcher, movable: &movable, warnings, files };
        let identities: Vec<Identity> =
            graph.tools.iter().map(|tool| identifier.identify(tool)).collect::<Result<_>>()?;
        let first_state = |protocol: Protocol| if protocol.precompiles() { State::Unneeded } else { State::Waiting };
        Ok(Run {
            runner,
            graph,
            fingerprints: identities.iter().map(|identity| Fingerprints::new(work_dir, identity)).collect(),
            identities,
            states: graph.jobs.iter().map(|job| first_state(job.protocol)).collect(),
            precompiled_dependencies: BTreeMap::new(),
            report: Report { system_files: identifier.files.into_keys().collect(), ..Report::default() },
            movable,
        })
    }

    fn finish(mut self) -> Result<Report> {
        let _signals = process::catch_signals();
        let mut slots =
            Slots::new(slots::limit(self.runner.jobs, self.runner.system.free_memory()), self.runner.jobserver);
        let mut progress = Progress::new(self.runner.terminal);
        let mut order: Vec<usize> = (0..self.graph.jobs.len()).collect();
        order.sort_by_key(|&job| {
            (!self.graph.jobs[job].protocol.precompiles(), std::cmp::Reverse(self.graph.jobs[job].cost))
        });
        self.look_up_unblocked()?;
        let mut last_end = Instant::now();
        while self.states.iter().any(|state| !matches!(state, State::Done | State::Unneeded)) {
            self.start_some(&order, &mut slots)?;
            progress.update(|| self.tally());
            std::thread::sleep((last_end.elapsed() / 50).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
            let collected = self.collect();
            // Checked in between, because what stops us may also have made the compilers fail.
            if process::is_interrupted() {
                return Err(Error::new("interrupted; the next build resumes from here").by_accident());
            }
            if process::is_asked_to_suspend() {
                self.set_paused(true);
                process::suspend();
                self.set_paused(false);
            }
            if collected? {
                last_end = Instant::now();
                self.look_up_unblocked()?;
            }
        }
        self.report.system_files.extend(self.fingerprints.iter().flat_map(Fingerprints::system_files));
        Ok(self.report)
    }

    fn set_paused(&self, is_paused: bool) {
        for state in &self.states {
            if let State::Running { execution, .. } = state {
                execution.set_paused(is_paused);
            }
        }
    }

    fn is_done(&self, job: usize) -> bool {
        matches!(self.states[job], State::Done)
    }

    /// One pass is enough: a graph lists each job after those that it needs.
    fn look_up_unblocked(&mut self) -> Result<()> {
        for (index, job) in self.graph.jobs.iter().enumerate() {
            if !matches!(self.states[index], State::Waiting) || !job.after.iter().all(|other| self.is_done(*other)) {
                continue;
            }
            let key = self.key(index)?;
            if !self.restore(index, &key)? {
                self.states[index] = State::Missing(Some(key));
                if let Some(header) = job.precompiled.filter(|header| matches!(self.states[*header], State::Unneeded)) {
                    self.states[header] = State::Missing(None);
                }
            }
        }
        Ok(())
    }

    fn key(&self, index: usize) -> Result<Hash> {
        let job = &self.graph.jobs[index];
        let mut hasher = Hasher::new();
        hasher.update(self.identities[job.tool].digest.as_bytes());
        for job in [job].into_iter().chain(job.precompiled.map(|header| &self.graph.jobs[header])) {
            hasher.update(job.args.join("\0").as_bytes());
            for input in &job.inputs {
                hasher.update(blake3::hash(&files::read(&self.runner.work_dir.join(input))?).as_bytes());
            }
        }
        Ok(hasher.finalize())
    }

    fn restore(&mut self, index: usize, key: &Hash) -> Result<bool> {
        let job = &self.graph.jobs[index];
        let fingerprints = &mut self.fingerprints[job.tool];
        let is_current =
            |entry: &Entry| fingerprints.of(&self.movable.with_paths(&entry.dependencies)) == entry.fingerprint;
        let Some(entry) = self.runner.cache.load(key, is_current) else { return Ok(false) };
        files::write(&self.runner.work_dir.join(&job.output), entry.content)?;
        self.states[index] = State::Done;
        Ok(true)
    }

    fn start_some(&mut self, order: &[usize], slots: &mut Slots) -> Result<()> {
        let mut running = self.states.iter().filter(|state| matches!(state, State::Running { .. })).count();
        let mut restored = false;
        for &index in order {
            let job = &self.graph.jobs[index];
            let State::Missing(key) = self.states[index] else { continue };
            if job.precompiled.is_some_and(|header| !self.is_done(header)) {
                continue;
            }
            if !slots.has_room(running) {
                break;
            }
            let mut claim = None;
            if let Some(key) = &key {
                // Another build may be compiling it, or may have done so since we looked.
                claim = self.runner.cache.claim(key, self.runner.warnings);
                if claim.is_none() || self.restore(index, key)? {
                    restored |= claim.is_some();
                    continue;
                }
            }
            let Runner { launcher, work_dir, .. } = *self.runner;
            let execution =
                Execution::start(job, &self.graph.tools[job.tool], launcher, work_dir, self.graph.command_limit)?;
            self.states[index] = State::Running { key, execution: Box::new(execution), claim };
            running += 1;
        }
        slots.release_spare(running);
        if restored { self.look_up_unblocked() } else { Ok(()) }
    }

    /// Whether any job finished.
    fn collect(&mut self) -> Result<bool> {
        let before = self.report.ran.len();
        for index in 0..self.states.len() {
            let State::Running { key, execution, claim } = &mut self.states[index] else { continue };
            claim.iter_mut().for_each(Claim::renew);
            let key = *key;
            let Some(Finished { usage, dependencies }) = execution.poll()? else { continue };
            match key {
                Some(key) => self.store(index, &key, dependencies)?,
                None => drop(self.precompiled_dependencies.insert(index, dependencies)),
            }
            self.report.ran.insert(index, usage);
            self.states[index] = State::Done;
        }
        Ok(self.report.ran.len() > before)
    }

    /// An output is stored only if all that it depends on is known.
    fn store(&mut self, index: usize, key: &Hash, own: Option<Vec<String>>) -> Result<()> {
        let job = &self.graph.jobs[index];
        let own = if job.protocol.reads_headers() { own } else { Some(Vec::new()) };
        let inherited =
            job.precompiled.map_or(Some(Vec::new()), |header| self.precompiled_dependencies[&header].clone());
        let fingerprints = &mut self.fingerprints[job.tool];
        let list = own.zip(inherited).map(|(own, inherited)| fingerprints.list(own.into_iter().chain(inherited)));
        let Some(dependencies) = list.filter(|list| fingerprints.are_settled(list)) else {
            self.runner
                .warnings
                .add("some objects were not cached: their headers changed during the build, or are unknown");
            return Ok(());
        };
        let content = files::read(&self.runner.work_dir.join(&job.output))?;
        let (fingerprint, dependencies) = (fingerprints.of(&dependencies), self.movable.with_marks(&dependencies));
        self.runner.cache.save(key, &Entry { fingerprint, dependencies, content }, self.runner.warnings);
        Ok(())
    }

    fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for (index, job) in self.graph.jobs.iter().enumerate().filter(|(_, job)| !job.protocol.precompiles()) {
            tally.total += 1;
            tally.done += usize::from(self.is_done(index));
            tally.cost_done += if self.report.ran.contains_key(&index) { job.cost } else { 0 };
            tally.cost_left += if self.is_done(index) { 0 } else { job.cost };
        }
        tally
    }
}
