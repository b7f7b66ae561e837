//! `cargo xtask bench`: our build against upstream's CMake, in one run.

mod again;
mod cold;
mod hosts;
mod isa_aliases;
mod kinds;
mod measure;

use crate::toolchain::Toolchain;
use cargo_ggml_hip::private_rocm::Needs;
use clap::ArgMatches;
use cold::{Cold, Share};
use ggml_hip_build::{Config, Tree};
use std::collections::BTreeSet;
use std::process::ExitCode;
use tempfile::TempDir;
use xtask::code_objects::CodeObject;
use xtask::engine::env::Env;
use xtask::engine::error::{Error, IoContext, Result};
use xtask::kernels::{self, Comparison};

/// The second is what `ggml-hip kernels` prints for a Llama model in Q4_K_M.
const SMALLER_SETS: [(&str, &str); 2] = [("lean", "lean"), ("llama", "lean,q4_k,q6_k,fattn128")];

pub struct Bench {
    dir: TempDir,
    tree: Tree,
    chip: String,
    jobs: usize,
    sample: bool,
}

pub fn run(arguments: &ArgMatches, tree: Tree) -> Result<ExitCode> {
    if !cfg!(unix) {
        return Err(Error::new("the benchmark reads CPU times as only Unix gives them").fix("run it under WSL"));
    }
    let toolchain =
        Toolchain::ensure(&Env::of_process(), Needs { major: None, rocblas: true, test_tools: true, packages: &[] })?;
    if toolchain.is_private() {
        return toolchain.rerun_xtask();
    }
    let dir = TempDir::new().doing("create a folder in", &std::env::temp_dir())?;
    let chip = arguments.get_one::<String>("chip").expect("it has a default").clone();
    let bench = Bench { dir, tree, chip, jobs: num_cpus::get(), sample: arguments.get_flag("sample") };
    match arguments.get_one::<String>("host") {
        Some(host) => bench.against_hosts_own(host)?,
        None if arguments.get_flag("rdna2") => bench.rdna2()?,
        None if arguments.get_flag("aliases") => bench.aliases()?,
        None => bench.against_upstream()?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Bench {
    fn config(&self, name: &str, cache: &str, variables: &[(&str, &str)]) -> Config {
        let mut config = xtask::config(self.dir.path().join(name));
        config.chips(&self.chip).kernels("full").jobs(self.jobs).set("GGML_HIP_CACHE", self.dir.path().join(cache));
        variables.iter().fold(&mut config, |config, (name, value)| config.set(name, value)).clone()
    }

    fn against_upstream(&self) -> Result<()> {
        let config = self.config("full", "cache", &[]);
        let mut full = self.start_ours(&config)?;
        let is_shown = |(name, _): &(&str, String)| ["targets", "compiler", "rocm", "kernels", "jobs"].contains(name);
        full.build.summary().into_iter().filter(is_shown).for_each(|(name, value)| eprintln!("{name}: {value}"));
        let chips = full.build.toolchain.gpu.targets().len();
        let compiles = BTreeSet::from_iter(full.build.plan.graph.jobs.iter().filter_map(|job| job.kind.target())).len();
        let mut theirs = self.start_upstream(&mut full)?;

        // The sample has none of Llama's attention, and the smaller sets show nothing new with further chips.
        let smaller = &SMALLER_SETS[..if chips > 1 { 0 } else { SMALLER_SETS.len() - usize::from(self.sample) }];
        let configs =
            smaller.iter().map(|(name, set)| self.config(name, &format!("{name} cache"), &[("GGML_HIP_KERNELS", set)]));
        let (configs, mut sets) = (Vec::from_iter(configs), vec![full]);
        configs.iter().try_for_each(|config| self.start_ours(config).map(|ours| sets.push(ours)))?;

        // A shared machine's speed drifts by a fifth within minutes, so the builds take turns. Running them at once,
        // with ours made nicer so that all end together, costs ours a tenth more than upstream's.
        let rounds = if self.sample { 2 } else { 8 };
        for share in (0..rounds).map(|index| Share { index, of: rounds }) {
            eprintln!("bench: round {} of {rounds}", share.index + 1);
            sets.iter_mut().try_for_each(|ours| ours.compile(share, self))?;
            theirs.compile(share, self)?;
        }
        let sets = sets.into_iter().map(|ours| ours.finish(self)).collect::<Result<Vec<_>>>()?;
        let (ours, theirs) = (&sets[0], theirs.finish(self)?);
        self.print_ratios(ours, &theirs);
        for ((name, _), Cold { total, .. }) in smaller.iter().zip(&sets[1..]) {
            println!("{name} cpu ratio: {:.3} ({:.0} s of CPU)", total.cpu / theirs.total.cpu, total.cpu);
        }
        println!("device compiles: {compiles}, for {chips} chips");
        if !self.sample && self.tree.include_dir() == xtask::pinned_tree()?.include_dir() {
            let (again, added) = self.build_script("cache")?;
            println!(
                "second build ratio: {:.4} ({:.1} s of CPU, {added} files compiled)",
                again.cpu / ours.total.cpu,
                again.cpu
            );
        }
        print_profile(ours, &theirs);
        compare_kernels(&ours.code, &theirs.code)
    }

    fn print_ratios(&self, ours: &Cold, theirs: &Cold) {
        let line = |name: &str, unit: &str, ours: f64, theirs: f64| {
            println!("{name} ratio: {:.3}\n  ours {ours:.1} {unit}, upstream {theirs:.1} {unit}", ours / theirs);
        };
        line("cpu", "s", ours.total.cpu, theirs.total.cpu);
        line("wall", "s", ours.total.wall, theirs.total.wall);
        line("peak memory", "MB", ours.total.peak_memory as f64 / 1e6, theirs.total.peak_memory as f64 / 1e6);
        line("device code", "MB", ours.device_code / 1e6, theirs.device_code / 1e6);
        if self.sample {
            println!("These are estimates: each kind's sample is scaled to its number of files.");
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
fn compare_kernels(ours: &[CodeObject], theirs: &[CodeObject]) -> Result<()> {
    let mut all = Comparison::default();
    for target in BTreeSet::from_iter(theirs.iter().map(|object| &object.target)) {
        let of_target =
            |objects: &[CodeObject]| Vec::from_iter(objects.iter().filter(|it| it.target == *target).cloned());
        all.add(kernels::compare(&of_target(ours), &of_target(theirs)));
    }
    // The built-in BLAS has no counterpart.
    all.different.retain(|name| !name.contains("ggml_hip"));
    let Comparison { identical, relocated, pruned, repaired, different } = all;
    println!(
        "kernels: {identical} identical, {relocated} identical but for addresses, {pruned} pruned, {repaired} repaired, \
         {} different",
        different.len()
    );
    if different.is_empty() && identical > 0 {
        Ok(())
    } else {
        Err(Error::new(format!("these kernels differ:\n{}", different.join("\n"))))
    }
}
