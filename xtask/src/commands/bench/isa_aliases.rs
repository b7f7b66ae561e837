//! What all of RDNA2 costs beside one of its chips, and the proof that they may share their code.

use super::Bench;
use xtask::code_objects::CodeObject;
use xtask::engine::data::Kind;
use xtask::engine::error::{Error, Result};
use xtask::engine::files;
use xtask::engine::isa_aliases::original_of;
use xtask::engine::optimisations::Optimisations;
use xtask::engine::pipeline::Pipeline;
use xtask::engine::planner::Planner;
use xtask::subset::source_of;

impl Bench {
    pub fn isa_aliases(&self) -> Result<()> {
        eprintln!("bench: gfx1030, cold");
        let one = self.ours("one", "cache", &[("GGML_HIP_ARCHS", "gfx1030")])?;
        eprintln!("bench: the other RDNA2 chips on top of that");
        let rest = self.ours("all", "cache", &[("GGML_HIP_ARCHS", "rdna2")])?;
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

        eprintln!("bench: each file for one of the other chips, really compiled");
        let config = self.config("proof", "cache", &[("GGML_HIP_ARCHS", "rdna2")]);
        let build = Pipeline::prepare(&config, &self.tree)?;
        let optimisations = Optimisations { share: false, ..build.optimisations };
        let planner =
            Planner { settings: &build.settings, tree: build.tree, toolchain: &build.toolchain, optimisations };
        let plan = planner.build()?.graph;
        let mut chosen = Vec::new();
        for (turn, bundle) in plan.jobs.iter().filter(|job| job.kind == Kind::Bundle).enumerate() {
            let compiles =
                bundle.after.iter().filter_map(|index| Some((&plan.jobs[*index], plan.jobs[*index].kind.target()?)));
            let (job, target) = compiles
                .filter(|(_, target)| original_of(target).is_some())
                .cycle()
                .nth(turn)
                .expect("RDNA2 has aliases");
            chosen.extend(rest.code.contains_key(source_of(&plan, job)).then(|| (job, target.to_string())));
        }
        build.runner().run(&plan.only(|job| chosen.iter().any(|(wanted, _)| wanted.output == job.output)))?;
        let mut different = Vec::new();
        for (job, target) in &chosen {
            let own = CodeObject { target: target.clone(), elf: files::read(&build.workspace.dir.join(&job.output))? };
            different.extend((!rest.code[source_of(&plan, job)].contains(&own)).then_some(job.name.as_str()));
        }
        println!(
            "rdna2 proof: {} of {} files have the same bytes as their own compile",
            chosen.len() - different.len(),
            chosen.len()
        );
        if different.is_empty() { Ok(()) } else { Err(Error::new(format!("these differ: {}", different.join(", ")))) }
    }
}
