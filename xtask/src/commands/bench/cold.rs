//! Cold builds by upstream's CMake and by us, whole or on the sample.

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
use xtask::engine::process::Usage;
use xtask::engine::runner::Report;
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

pub struct Ours<'a> {
    pub build: Pipeline<'a>,
    plan: Graph<Kind>,
    weights: Weights,
    cold: Cold,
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
        Ok(Ours { build, plan, weights, cold })
    }
}

/// A shared machine's speed changes by a fifth within seconds, and for each core apart. So the builds run at the same
/// time, and each of ours is as much nicer as lets it end at about the same time as upstream's.
pub fn compile_together(ours: &mut [(Ours, i32)], theirs: Option<&mut Upstream>, bench: &Bench) -> Result<()> {
    let ((reports, upstream), all) = measure::of(|| {
        thread::scope(|scope| {
            let threads = Vec::from_iter(ours.iter().map(|(Ours { build, plan, .. }, niceness)| {
                let runner = build.runner();
                scope.spawn(move || {
                    measure::set_niceness_of_thread(*niceness);
                    runner.run(plan)
                })
            }));
            let upstream = theirs.map_or(Ok(0.0), |theirs| theirs.compile(bench))?;
            Ok((threads.into_iter().map(|thread| thread.join().unwrap()).collect::<Result<Vec<_>>>()?, upstream))
        })
    })?;
    // What no compiler took went into running our jobs and caching their results.
    let jobs = reports.iter().flat_map(|report| report.ran.values());
    let rest = all.cpu - upstream - jobs.clone().map(|usage| usage.cpu.as_secs_f64()).sum::<f64>();
    let rest_for_each = rest / jobs.count().max(1) as f64;
    ours.iter_mut().zip(reports).for_each(|((ours, _), report)| ours.count(report, rest_for_each));
    Ok(())
}

impl Upstream {
    /// Returns the CPU time that it really took.
    pub fn compile(&mut self, bench: &Bench) -> Result<f64> {
        if !bench.sample {
            let mut ninja = Command::new("ninja");
            ninja.arg(format!("-j{}", bench.jobs)).current_dir(&self.dir).stdout(Stdio::null());
            let measure = measure::of_command(&mut ninja)?;
            self.cold.total.add(measure, 1.0);
            return Ok(measure.cpu);
        }
        // Each file has a weight of its own, so Ninja's commands are timed one by one. Instances are the longest.
        self.compiles.sort_by_key(|compile| !compile.source.contains("-instance-"));
        let queue = Mutex::new(self.compiles.iter());
        let time = |compile: &Compile| {
            let mut command = Command::new(&compile.words[0]);
            let measure = measure::of_command(command.args(&compile.words[1..]).current_dir(&self.dir))?;
            Ok((kinds::of(&compile.source), measure))
        };
        let work = || Vec::from_iter(iter::from_fn(|| queue.lock().unwrap().next()).map(time));
        let measures: Vec<Result<_>> = thread::scope(|scope| {
            let workers = Vec::from_iter((0..bench.jobs).map(|_| scope.spawn(work)));
            workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
        });
        measures.into_iter().try_fold(0.0, |spent, measured| {
            let (kind, measure) = measured?;
            self.cold.total.add(measure, self.weights[kind]);
            *self.cold.cpu_by_kind.entry(kind).or_default() += measure.cpu * self.weights[kind];
            Ok(spent + measure.cpu)
        })
    }

    pub fn finish(mut self) -> Result<Cold> {
        for compile in self.compiles.iter().filter(|compile| compile.source.ends_with(".cu")) {
            let (object, weight) = (self.dir.join(&compile.object), self.weights[kinds::of(&compile.source)]);
            self.cold.device_code += code_objects::fat_binary(&object)?.len() as f64 * weight;
            self.cold.code.extend(code_objects::in_file(&object)?);
        }
        Ok(self.cold)
    }
}

impl Ours<'_> {
    fn count(&mut self, report: Report, overhead_of_job: f64) {
        let Ours { plan, weights, cold, .. } = self;
        for (index, Usage { cpu, peak_memory }) in report.ran {
            let (job, cpu) = (&plan.jobs[index], cpu.as_secs_f64());
            let kind = kinds::of(subset::source_of(plan, job));
            cold.total.add(Measure { cpu: cpu + overhead_of_job, peak_memory }, weights[kind]);
            *cold.cpu_by_kind.entry(kind).or_default() += cpu * weights[kind];
            cold.jobs.push((job.name.clone(), cpu));
        }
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
