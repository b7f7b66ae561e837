//! The proof that chips may share their code, and what all of RDNA2 costs beside one of its chips.

use super::Bench;
use super::cold::{Cold, Share};
use ggml_hip_build::Config;
use xtask::engine::data::Kind;
use xtask::engine::error::{Error, Result};
use xtask::engine::files;
use xtask::engine::isa_aliases::{Sharing, relabel};
use xtask::engine::job::Job;
use xtask::engine::optimisations::Optimisations;
use xtask::engine::pipeline::Pipeline;
use xtask::engine::planner::Planner;
use xtask::subset::source_of;

impl Bench {
    pub fn rdna2(&self) -> Result<()> {
        eprintln!("bench: gfx1030, cold");
        let one = self.build_for("gfx1030")?;
        eprintln!("bench: the other RDNA2 chips on top of that");
        let rest = self.build_for("rdna2")?;
        // The second build repeats the set-up, so their sum is above what a cold build of all takes.
        println!(
            "rdna2 ratio: {:.2} ({:.0} s for one chip, {:.0} s more for all)",
            1.0 + rest.total.cpu / one.total.cpu,
            one.total.cpu,
            rest.total.cpu
        );
        println!(
            "rdna2 device code: {:.1} MB for one chip, {:.1} MB for all",
            one.device_code / 1e6,
            rest.device_code / 1e6
        );
        self.prove("rdna2", &self.config("proof", "cache", &[("GGML_HIP_ARCHS", "rdna2")]))
    }

    fn build_for(&self, chips: &str) -> Result<Cold> {
        let config = self.config(chips, "cache", &[("GGML_HIP_ARCHS", chips)]);
        let mut ours = self.start_ours(&config)?;
        ours.compile(Share { index: 0, of: 1 }, self)?;
        ours.finish(self)
    }

    /// Nothing is timed here, so the user's cache serves.
    pub fn aliases(&self) -> Result<()> {
        let mut config = xtask::config(self.dir.path().join("proof"));
        self.prove(&self.chip, config.chips(&self.chip).kernels("full").jobs(self.jobs))
    }

    /// Really compiles each file for one alias of each group, in turn, and compares that with the shared code.
    fn prove(&self, chips: &str, config: &Config) -> Result<()> {
        eprintln!("bench: each file for one of the other chips, really compiled");
        let build = Pipeline::prepare(config, &self.tree)?;
        let optimisations = Optimisations { share: Sharing::default(), ..build.optimisations };
        let planner =
            Planner { settings: &build.settings, tree: build.tree, toolchain: &build.toolchain, optimisations };
        let plan = planner.build()?.graph;
        let bundles = plan.jobs.iter().filter(|job| job.kind == Kind::Bundle && self.includes(source_of(&plan, job)));
        let mut pairs: Vec<[&Job<Kind>; 2]> = Vec::new();
        for (turn, bundle) in bundles.enumerate() {
            let compiles = bundle.after.iter().map(|index| &plan.jobs[*index]);
            for original in compiles.clone() {
                let is_alias = |job: &&Job<Kind>| {
                    job.kind.target().and_then(|it| build.optimisations.share.original_of(it)).map(Kind::HipDevice)
                        == Some(original.kind.clone())
                };
                pairs.extend(compiles.clone().filter(is_alias).cycle().nth(turn).map(|alias| [original, alias]));
            }
        }
        if pairs.is_empty() {
            return Err(Error::new(format!("no two chips of {chips} share their code"))
                .fix("name whole families, as in --chip rdna3.5,rdna4"));
        }
        build.runner().run(&plan.only(|job| pairs.iter().flatten().any(|wanted| wanted.output == job.output)))?;
        let read = |job: &Job<Kind>| files::read(&build.workspace.dir.join(&job.output));
        let mut different = Vec::new();
        for [original, alias] in &pairs {
            let chip = alias.kind.target().expect("it is compiled for a chip").chip.name;
            different.extend((relabel(&read(original)?, chip)? != read(alias)?).then_some(alias.name.as_str()));
        }
        println!(
            "{chips} proof: {} of {} files have the same bytes as their own compile",
            pairs.len() - different.len(),
            pairs.len()
        );
        if different.is_empty() { Ok(()) } else { Err(Error::new(format!("these differ: {}", different.join(", ")))) }
    }
}
