//! One cold build by upstream's CMake and one by us, whole or on the sample.

use super::measure::{self, Measure};
use super::{Bench, kinds};
use std::collections::BTreeMap;
use std::process::{Command, Stdio};
use xtask::code_objects::{self, CodeObject};
use xtask::engine::data::Kind;
use xtask::engine::error::{Error, Result};
use xtask::engine::files;
use xtask::engine::job::Graph;
use xtask::engine::pipeline::Pipeline;
use xtask::{subset, upstream};

#[derive(Default)]
pub struct Cold {
    /// With the sample, scaled up to the whole.
    pub total: Measure,
    pub cpu_by_kind: BTreeMap<&'static str, f64>,
    /// Bytes of device code, as it is stored.
    pub device_code: f64,
    /// The device code of each of ggml's files.
    pub code: BTreeMap<String, Vec<CodeObject>>,
    /// Ours only: each job's name and CPU time, the longest first.
    pub jobs: Vec<(String, f64)>,
}

impl Bench {
    pub fn includes(&self, source: &str) -> bool {
        !self.sample || kinds::is_in_sample(source)
    }

    /// How many files of its kind a compiled file stands for.
    fn weight(&self, plan: &Graph<Kind>, kind: &str) -> f64 {
        let sources =
            plan.jobs.iter().flat_map(|job| subset::sources_of(plan, job)).filter(|source| kinds::of(source) == kind);
        let sources: std::collections::BTreeSet<&str> = sources.collect();
        sources.len() as f64 / sources.iter().filter(|source| self.includes(source)).count().max(1) as f64
    }

    pub fn upstream(&self, build: &Pipeline) -> Result<Cold> {
        let dir = self.dir.path().join("upstream");
        let (compiles, total) = measure::of(|| upstream::configure(build, &dir, &[]))?;
        let mut cold = Cold { total, ..Cold::default() };
        let ninja = |objects: &[&str]| {
            let mut ninja = Command::new("ninja");
            ninja.arg(format!("-j{}", self.jobs)).args(objects).current_dir(&dir).stdout(Stdio::null());
            measure::of_command(&mut ninja)
        };
        let chosen: Vec<_> = compiles.iter().filter(|compile| self.includes(&compile.source)).collect();
        if self.sample {
            for kind in kinds::names() {
                let objects: Vec<&str> =
                    chosen.iter().filter(|c| kinds::of(&c.source) == kind).map(|c| c.object.as_str()).collect();
                if !objects.is_empty() {
                    let (measure, weight) = (ninja(&objects)?, self.weight(&build.plan.graph, kind));
                    cold.total.add(measure, weight);
                    cold.cpu_by_kind.insert(kind, measure.cpu * weight);
                }
            }
        } else {
            cold.total.add(ninja(&[])?, 1.0);
        }
        for compile in chosen.iter().filter(|compile| compile.source.ends_with(".cu")) {
            let object = dir.join(&compile.object);
            cold.device_code += code_objects::fat_binary(&object)?.len() as f64
                * self.weight(&build.plan.graph, kinds::of(&compile.source));
            cold.code.insert(compile.source.clone(), code_objects::in_file(&object)?);
        }
        Ok(cold)
    }

    /// `name` chooses the folder and `cache` the cache, both of which start empty.
    pub fn ours(&self, name: &str, cache: &str, variables: &[(&str, &str)]) -> Result<Cold> {
        let config = self.config(name, cache, variables);
        let (build, total) = measure::of(|| Pipeline::prepare(&config, &self.tree))?;
        let plan = subset::of_sources(&build.plan.graph, |source| self.includes(source));
        let (report, compiling) =
            measure::of(|| if self.sample { build.runner().run(&plan) } else { build.compile() })?;
        let mut cold = Cold { total, ..Cold::default() };
        cold.total.add(compiling, 1.0);
        for (index, usage) in report.ran {
            let (job, cpu) = (&plan.jobs[index], usage.cpu.as_secs_f64());
            let kind = kinds::of(subset::source_of(&plan, job));
            let weight = self.weight(&build.plan.graph, kind);
            // It has been counted once already.
            cold.total.add(Measure { cpu, wall: cpu / self.jobs as f64, peak_memory: usage.peak_memory }, weight - 1.0);
            *cold.cpu_by_kind.entry(kind).or_default() += cpu * weight;
            cold.jobs.push((job.name.clone(), cpu));
        }
        cold.jobs.sort_by(|a, b| b.1.total_cmp(&a.1));

        // A finished build removes its objects; this restores them from the cache.
        build.runner().run(&plan)?;
        for job in plan.jobs.iter().filter(|job| job.kind == Kind::Bundle) {
            let (source, bundle) =
                (subset::source_of(&plan, job), files::read(&build.workspace.dir.join(&job.output))?);
            cold.device_code += bundle.len() as f64 * self.weight(&build.plan.graph, kinds::of(source));
            code_objects::read_bundle(&bundle, cold.code.entry(source.into()).or_default())
                .ok_or_else(|| Error::new(format!("the bundle of {source} is malformed")))?;
        }
        Ok(cold)
    }
}
