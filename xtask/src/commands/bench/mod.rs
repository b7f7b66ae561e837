//! `cargo xtask bench`: our build against upstream's CMake, in one run.

mod again;
mod cold;
mod isa_aliases;
mod kinds;
mod measure;

use crate::toolchain::Toolchain;
use cold::Cold;
use ggml_hip_build::Config;
use std::collections::BTreeSet;
use std::process::ExitCode;
use tempfile::TempDir;
use xtask::engine::env::Env;
use xtask::engine::error::{Error, IoContext, Result};
use xtask::engine::pipeline::Pipeline;
use xtask::kernels::{self, Comparison};
use xtask::private_rocm::Needs;

pub struct Bench {
    dir: TempDir,
    chip: String,
    jobs: usize,
    sample: bool,
}

pub fn run(chip: &str, sample: bool, rdna2: bool) -> Result<ExitCode> {
    let toolchain = Toolchain::ensure(&Env::of_process(), Needs { rocblas: true, test_tools: true })?;
    if matches!(toolchain, Toolchain::Private(_)) {
        return toolchain.rerun_xtask();
    }
    let dir = TempDir::new().doing("create a folder in", &std::env::temp_dir())?;
    let bench = Bench { dir, chip: chip.into(), jobs: num_cpus::get(), sample };
    if rdna2 { bench.isa_aliases() } else { bench.against_upstream() }.map(|()| ExitCode::SUCCESS)
}

impl Bench {
    fn config(&self, name: &str, cache: &str, variables: &[(&str, &str)]) -> Config {
        let mut config = xtask::config(self.dir.path().join(name));
        config.chips(&self.chip).kernels("full").jobs(self.jobs).set("GGML_HIP_CACHE", self.dir.path().join(cache));
        variables.iter().fold(&mut config, |config, (name, value)| config.set(name, value)).clone()
    }

    fn against_upstream(&self) -> Result<()> {
        let config = self.config("sources", "set-up cache", &[]);
        let build = Pipeline::prepare(&config, xtask::pinned_tree()?)?;
        let shown = build
            .summary()
            .into_iter()
            .filter(|(name, _)| ["targets", "compiler", "rocm", "kernels", "jobs"].contains(name));
        shown.for_each(|(name, value)| eprintln!("{name}: {value}"));

        eprintln!("bench: ours, the full set");
        let ours = self.ours("full", "cache", &[])?;
        eprintln!("bench: ours, the lean set");
        let lean = self.ours("lean", "lean cache", &[("GGML_HIP_KERNELS", "lean")])?;
        eprintln!("bench: upstream's CMake");
        let theirs = self.upstream(&build)?;
        self.print_ratios(&ours, &lean, &theirs);
        if !self.sample {
            let (again, added) = self.build_script("cache")?;
            println!(
                "second build ratio: {:.4} ({:.1} s of CPU, {added} files compiled)",
                again.cpu / ours.total.cpu,
                again.cpu
            );
        }
        print_profile(&ours, &theirs);
        compare_kernels(&ours, &theirs)
    }

    fn print_ratios(&self, ours: &Cold, lean: &Cold, theirs: &Cold) {
        let line = |name: &str, unit: &str, ours: f64, theirs: f64| {
            println!("{name} ratio: {:.2}\n  ours {ours:.1} {unit}, upstream {theirs:.1} {unit}", ours / theirs);
        };
        line("cpu", "s", ours.total.cpu, theirs.total.cpu);
        line("wall", "s", ours.total.wall, theirs.total.wall);
        line("peak memory", "MB", ours.total.peak_memory as f64 / 1e6, theirs.total.peak_memory as f64 / 1e6);
        line("device code", "MB", ours.device_code / 1e6, theirs.device_code / 1e6);
        println!(
            "lean cpu ratio: {:.3} ({:.0} s of CPU, {:.0} s of wall time)",
            lean.total.cpu / theirs.total.cpu,
            lean.total.cpu,
            lean.total.wall
        );
        if self.sample {
            println!("These are estimates: each kind's sample is scaled to its number of files.");
        } else {
            println!("cores busy: {:.2}", ours.total.cpu / ours.total.wall / self.jobs as f64);
        }
        let (name, cpu) = &ours.jobs[0];
        println!("longest job: 1/{:.0} of all ({name}, {cpu:.1} s)", ours.total.cpu / cpu);
    }
}

fn print_profile(ours: &Cold, theirs: &Cold) {
    println!("CPU seconds by kind:");
    for kind in kinds::names() {
        let upstream = theirs.cpu_by_kind.get(kind).map(|cpu| format!(", upstream {cpu:.0}")).unwrap_or_default();
        println!("  {kind}: {:.0}{upstream}", ours.cpu_by_kind.get(kind).unwrap_or(&0.0));
    }
    let path = xtask::checkout().join("target/bench-jobs.tsv");
    let table: String = ours.jobs.iter().map(|(name, cpu)| format!("{cpu:.2}\t{name}\n")).collect();
    match xtask::engine::files::write(&path, table) {
        Ok(()) => println!("each job's time: target/bench-jobs.tsv"),
        Err(error) => eprintln!("warning: {error}"),
    }
}

/// CMake compiles each file with one plain command, so its objects are the reference.
fn compare_kernels(ours: &Cold, theirs: &Cold) -> Result<()> {
    let mut all = Comparison::default();
    let names: BTreeSet<String> =
        ours.code.values().flatten().flat_map(|object| object.kernels().into_keys()).collect();
    for (source, objects) in &theirs.code {
        for reference in objects {
            let built = ours.code.get(source).into_iter().flatten().filter(|object| object.target == reference.target);
            let built: Vec<_> = built.cloned().collect();
            let first = built.first().ok_or_else(|| Error::new(format!("we made no code for {source}")))?;
            let mut comparison = kernels::compare(&built, reference);
            // Upstream's second copy of another file's kernel. The first is compared where it belongs.
            let (own, count) = (first.kernels(), comparison.different.len());
            comparison
                .different
                .retain(|name| own.contains_key(name) || !source.ends_with("/fattn.cu") || !names.contains(name));
            comparison.pruned += count - comparison.different.len();
            all.add(comparison);
        }
    }
    let Comparison { identical, relocated, pruned, different } = all;
    println!(
        "kernels: {identical} identical, {relocated} identical but for addresses, {pruned} pruned, {} different",
        different.len()
    );
    if different.is_empty() {
        Ok(())
    } else {
        Err(Error::new(format!("these kernels differ:\n{}", different.join("\n"))))
    }
}
