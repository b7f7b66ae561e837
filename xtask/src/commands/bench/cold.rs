//! Cold builds by upstream's CMake and by us, whole or on the sample. Each can be done a share of its files at a time.

use super::measure::{self, Measure};
use super::{Bench, kinds};
use ggml_hip_build::Config;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::{iter, thread};
use xtask::code_objects::{self, CodeObject};
use xtask::engine::data::Kind;
use xtask::engine::error::{Error, Result};
use xtask::engine::files;
use xtask::engine::job::Graph;
use xtask::engine::pipeline::Pipeline;
use xtask::subset;
use xtask::upstream::{self, Compile};

#[derive(Default)]
pub struct Cold {
    /// With the sample, scaled up to the whole.
    pub total: Measure,
    pub cpu_by_kind: BTreeMap<&'static str, f64>,
    /// Bytes of device code, as it is stored.
    pub device_code: f64,
    /// The device code of ggml's files.
    pub code: Vec<CodeObject>,
    /// Ours only: each job's name and CPU time, the longest first.
    pub jobs: Vec<(String, f64)>,
}

/// One of `of` equal parts of a build.
#[derive(Clone, Copy)]
pub struct Share {
    pub index: usize,
    pub of: usize,
}

impl Share {
    fn among<T>(self, items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        items.into_iter().skip(self.index).step_by(self.of)
    }
}

pub struct Ours<'a> {
    pub build: Pipeline<'a>,
    plan: Graph<Kind>,
    weights: Weights,
    cold: Cold,
    /// The outputs whose jobs have been counted. Each share precompiles its headers again, which a build does once.
    counted: BTreeSet<String>,
}

pub struct Upstream {
    dir: PathBuf,
    compiles: Vec<Compile>,
    weights: Weights,
    cold: Cold,
}

/// How many files of its kind a compiled file stands for.
type Weights = BTreeMap<&'static str, f64>;

impl Bench {
    pub fn includes(&self, source: &str) -> bool {
        !self.sample || kinds::is_in_sample(source)
    }

    fn weights<'a>(&self, sources: impl Iterator<Item = &'a str>) -> Weights {
        let sources = BTreeSet::from_iter(sources);
        let weight = |kind| {
            let sources = sources.iter().filter(|source| kinds::of(source) == kind);
            sources.clone().count() as f64 / sources.filter(|source| self.includes(source)).count().max(1) as f64
        };
        kinds::names().map(|kind| (kind, weight(kind))).collect()
    }

    pub fn start_upstream(&self, full: &mut Ours) -> Result<Upstream> {
        let dir = self.dir.path().join("upstream");
        let (mut compiles, total) = measure::of(|| upstream::configure(&full.build, &dir, &[]))?;
        let weights = self.weights(compiles.iter().map(|compile| compile.source.as_str()));
        // A sample stands for all files of its kind, including those that we leave out.
        full.weights.iter_mut().for_each(|(kind, weight)| *weight = weight.max(weights[kind]));
        compiles.retain(|compile| self.includes(&compile.source));
        Ok(Upstream { dir, compiles, weights, cold: Cold { total, ..Cold::default() } })
    }

    pub fn start_ours<'a>(&'a self, config: &'a Config) -> Result<Ours<'a>> {
        let (build, total) = measure::of(|| Pipeline::prepare(config, &self.tree))?;
        let (whole, cold) = (&build.plan.graph, Cold { total, ..Cold::default() });
        let plan = subset::of_sources(whole, |source| self.includes(source));
        let weights = self.weights(whole.jobs.iter().flat_map(|job| subset::sources_of(whole, job)));
        Ok(Ours { build, plan, weights, cold, counted: BTreeSet::new() })
    }
}

impl Upstream {
    pub fn compile(&mut self, share: Share, bench: &Bench) -> Result<()> {
        let mut compiles = Vec::from_iter(share.among(&self.compiles));
        if !bench.sample {
            let objects = Vec::from_iter(compiles.iter().map(|compile| compile.object.as_str()));
            return self.ninja(&objects, bench).map(|measure| self.cold.total.add(measure, 1.0));
        }
        // Each kind has a weight of its own, so Ninja's commands are timed one by one. Instances are the longest.
        compiles.sort_by_key(|compile| !compile.source.contains("-instance-"));
        let queue = Mutex::new(compiles.into_iter());
        let time = |compile: &Compile| {
            let mut command = Command::new(&compile.words[0]);
            // Upstream's flags give thousands of warnings. A failure shows the command, to run by hand.
            command.args(&compile.words[1..]).current_dir(&self.dir).stderr(Stdio::null());
            let measure = measure::of_command(&mut command)?;
            Ok((kinds::of(&compile.source), Measure { wall: measure.cpu / bench.jobs as f64, ..measure }))
        };
        let work = || Vec::from_iter(iter::from_fn(|| queue.lock().unwrap().next()).map(time));
        let measures = thread::scope(|scope| {
            let workers = Vec::from_iter((0..bench.jobs).map(|_| scope.spawn(work)));
            workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect::<Result<Vec<_>>>()
        })?;
        for (kind, measure) in measures {
            self.cold.total.add(measure, self.weights[kind]);
            *self.cold.cpu_by_kind.entry(kind).or_default() += measure.cpu * self.weights[kind];
        }
        Ok(())
    }

    pub fn finish(mut self, bench: &Bench) -> Result<Cold> {
        if !bench.sample {
            self.cold.total.add(self.ninja(&[], bench)?, 1.0);
        }
        for compile in self.compiles.iter().filter(|compile| compile.source.ends_with(".cu")) {
            let (object, weight) = (self.dir.join(&compile.object), self.weights[kinds::of(&compile.source)]);
            self.cold.device_code += code_objects::fat_binary(&object)?.len() as f64 * weight;
            self.cold.code.extend(code_objects::in_file(&object)?);
        }
        Ok(self.cold)
    }

    fn ninja(&self, objects: &[&str], bench: &Bench) -> Result<Measure> {
        let mut ninja = Command::new("ninja");
        ninja.arg(format!("-j{}", bench.jobs)).args(objects).current_dir(&self.dir).stdout(Stdio::null());
        measure::of_command(&mut ninja)
    }
}

impl Ours<'_> {
    pub fn compile(&mut self, share: Share, bench: &Bench) -> Result<()> {
        let Ours { build, plan, weights, cold, counted } = self;
        let sources = BTreeSet::from_iter(plan.jobs.iter().map(|job| subset::source_of(plan, job)));
        let sources = BTreeSet::from_iter(share.among(sources));
        let part = plan.only(|job| sources.contains(subset::source_of(plan, job)));
        let (report, compiling) = measure::of(|| build.runner().run(&part))?;
        cold.total.add(compiling, 1.0);
        if share.index > 0 {
            // A build identifies its compilers once, too.
            cold.total.add(measure::of(|| build.runner().run(&plan.only(|_| false)))?.1, -1.0);
        }
        for (index, usage) in report.ran {
            let (job, cpu) = (&part.jobs[index], usage.cpu.as_secs_f64());
            let (kind, is_new) = (kinds::of(subset::source_of(&part, job)), counted.insert(job.output.clone()));
            let weight = if is_new { weights[kind] } else { 0.0 };
            // It has been counted once already.
            cold.total
                .add(Measure { cpu, wall: cpu / bench.jobs as f64, peak_memory: usage.peak_memory }, weight - 1.0);
            *cold.cpu_by_kind.entry(kind).or_default() += cpu * weight;
            cold.jobs.extend(is_new.then(|| (job.name.clone(), cpu)));
        }
        Ok(())
    }

    pub fn finish(self, bench: &Bench) -> Result<Cold> {
        let Ours { build, plan, weights, mut cold, .. } = self;
        for job in plan.jobs.iter().filter(|job| job.kind == Kind::Bundle) {
            let (source, bundle) =
                (subset::source_of(&plan, job), files::read(&build.workspace.dir.join(&job.output))?);
            cold.device_code += bundle.len() as f64 * weights[kinds::of(source)];
            code_objects::read_bundle(&bundle, &mut cold.code)
                .ok_or_else(|| Error::new(format!("the bundle of {source} is malformed")))?;
        }
        if !bench.sample {
            cold.total.add(measure::of(|| build.compile())?.1, 1.0);
        }
        cold.jobs.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(cold)
    }
}
