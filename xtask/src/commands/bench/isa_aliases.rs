//! The proof that chips may share their code, and what all of RDNA2 costs beside one of its chips.

use super::Bench;
use super::cold::{Cold, Share};
use ggml_hip_build::Config;
use xtask::engine::data::Kind;
use xtask::engine::error::{Error, Result};
use xtask::engine::files;
use xtask::engine::isa_aliases::{Sharing, relabel};
use xtask::engine::job::{Graph, Job};
use xtask::engine::optimisations::Optimisations;
use xtask::engine::pipeline::Pipeline;
use xtask::engine::planner::Planner;
use xtask::engine::twins::PAIRS;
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

    /// Really compiles each file for the second of each pair of twins, and for one alias of each group, in turn.
    /// Compares that with what the build gives the chip.
    fn prove(&self, chips: &str, config: &Config) -> Result<()> {
        eprintln!("bench: each file for one of the other chips, really compiled");
        let build = Pipeline::prepare(config, &self.tree)?;
        let optimisations = Optimisations { share: Sharing::default(), pair: false, ..build.optimisations };
        let planner = Planner {
            settings: &build.settings,
            tree: build.tree,
            toolchain: &build.toolchain,
            optimisations,
            capabilities: &build.capabilities,
        };
        let (shared, apart) = (&build.plan.graph, &planner.build()?.graph);
        let bundles = self.compiles_by_bundle(shared).into_iter().zip(self.compiles_by_bundle(apart));
        let mut pairs: Vec<[&Job<Kind>; 2]> = Vec::new();
        for (turn, (compiles, own)) in bundles.enumerate() {
            for compile in compiles {
                let is_served = |job: &&&Job<Kind>| {
                    let target = job.kind.target().expect("a bundle holds code for chips");
                    let is_second = compile.after.len() == 1 && PAIRS.iter().any(|pair| pair[1] == target.chip.name);
                    let original = build.optimisations.share.original_of(target);
                    original.as_ref().or(is_second.then_some(target)) == compile.kind.target()
                };
                pairs.extend(own.iter().filter(is_served).cycle().nth(turn).map(|own| [compile, own]));
            }
        }
        if pairs.is_empty() {
            return Err(Error::new(format!("no two chips of {chips} share their code"))
                .fix("name whole families, as in --chip rdna3,rdna3.5,rdna4"));
        }
        for (side, plan) in [shared, apart].into_iter().enumerate() {
            let needs =
                |wanted: &Job<Kind>, job: &Job<Kind>| wanted.output == job.output || wanted.inputs[0] == job.output;
            build.runner().run(&plan.only(|job| pairs.iter().any(|pair| needs(pair[side], job))))?;
        }
        let read = |job: &Job<Kind>| files::read(&build.workspace.dir.join(&job.output));
        let mut different = Vec::new();
        for [compile, own] in &pairs {
            let chip = own.kind.target().expect("it is compiled for a chip").chip.name;
            let code = if compile.kind == own.kind { read(compile)? } else { relabel(&read(compile)?, chip)? };
            different.extend((code != read(own)?).then_some(own.name.as_str()));
        }
        println!(
            "{chips} proof: {} of {} files have the same bytes as their own compile",
            pairs.len() - different.len(),
            pairs.len()
        );
        if different.is_empty() { Ok(()) } else { Err(Error::new(format!("these differ: {}", different.join(", ")))) }
    }

    fn compiles_by_bundle<'a>(&self, plan: &'a Graph<Kind>) -> Vec<Vec<&'a Job<Kind>>> {
        let bundles = plan.jobs.iter().filter(|job| job.kind == Kind::Bundle && self.includes(source_of(plan, job)));
        bundles.map(|bundle| bundle.after.iter().map(|index| &plan.jobs[*index]).collect()).collect()
    }
}
