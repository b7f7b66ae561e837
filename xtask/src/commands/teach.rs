//! `cargo xtask teach`: finds which of our pruning fits a tree, and proves that none of it is ever launched.

use crate::toolchain::Toolchain;
use cargo_ggml_hip::private_rocm::Needs;
use ggml_hip_build::{Config, Tree};
use std::process::ExitCode;
use xtask::dispatch::{self, CHIPS, Dispatch};
use xtask::engine::data::Kind;
use xtask::engine::env::Env;
use xtask::engine::error::{Error, IoContext, Result};
use xtask::engine::files::base_name;
use xtask::engine::job::Job;
use xtask::engine::listed::Listed;
use xtask::engine::pipeline::Pipeline;
use xtask::engine::pruning::{HEADERS, short_name};
use xtask::engine::{row_of, with_row};
use xtask::subset::source_of;

/// It has a matrix unit, so every header has stubs for it.
const TRIAL_CHIP: &str = "gfx1100";

pub fn run(tree: &Tree) -> Result<ExitCode> {
    let needs = Needs { major: None, rocblas: false, test_tools: true, packages: &[] };
    let toolchain = Toolchain::ensure(&Env::of_process(), needs)?;
    if toolchain.is_private() {
        return toolchain.rerun_xtask();
    }
    let dir = tempfile::tempdir().doing("create a folder in", &std::env::temp_dir())?;
    let config = |chips: &[&str]| dispatch::config(dir.path(), "full", chips);
    let row = match row_of(tree) {
        Ok(row) => match prove(&config(&CHIPS), tree, row)?[..] {
            [] => row,
            ref files => return Err(Error::new(format!("this tree's row prunes launched kernels of {files:?}"))),
        },
        Err(digest) => {
            let row = fit_headers(&config(&[TRIAL_CHIP]), tree, Listed { digest: digest.leak(), ..Listed::default() })?;
            complete(&config(&CHIPS), tree, row)?
        }
    };
    // This set prunes more, and our stand-ins must keep ggml from all of that.
    if let files @ [_, ..] = &prove(&dispatch::config(dir.path(), "whisper", &CHIPS), tree, row)?[..] {
        return Err(Error::new(format!("the set `whisper` prunes launched kernels of {files:?}")));
    }
    let Listed { digest, pruning, unpruned, idle, joins } = row;
    println!(
        "    // ggml {}\n    Listed {{\n        digest: {digest:?},\n        pruning: &{pruning:?},",
        tree.version()
    );
    println!("        unpruned: &{unpruned:?},\n        idle: &{idle:?},\n        joins: {joins},\n    }},");
    eprintln!("No pruned kernel is launched. The row belongs in crates/ggml-hip-build/src/ggml/listed.rs.");
    Ok(ExitCode::SUCCESS)
}

/// Takes for each kind of file the first header that compiles with it and has an effect, and joins files if they allow it.
fn fit_headers(config: &Config, tree: &Tree, mut row: Listed) -> Result<Listed> {
    for (start, headers) in HEADERS {
        for header in *headers {
            let trial = with_row(tree, Listed { pruning: std::slice::from_ref(header), ..row });
            let outcome = try_header(&Pipeline::prepare(config, &trial)?, start);
            eprintln!("{start}*, {header}: {}", outcome.as_ref().map_or_else(Error::headline, |()| "fits"));
            if outcome.is_ok() {
                row.pruning = [row.pruning, &[header]].concat().leak();
                break;
            }
        }
    }
    let joined = with_row(tree, Listed { joins: true, ..row });
    let build = Pipeline::prepare(config, &joined)?;
    let units = build.plan.graph.only(|job| job.kind == Kind::HipCpuSide && job.name.starts_with("joined-"));
    Ok(Listed { joins: build.runner().run(&units).is_ok(), ..row })
}

/// Compiles both sides of the last file of one kind.
fn try_header(build: &Pipeline, start: &str) -> Result<()> {
    let plan = &build.plan.graph;
    let sample = plan
        .jobs
        .iter()
        .rfind(|job| job.kind == Kind::HipCpuSide && job.name.starts_with(start) && !job.name.contains("-rest."));
    let sample = sample.ok_or_else(|| Error::new("the tree has no such file"))?;
    let is_sample = |job: &Job<Kind>| job.kind != Kind::Bundle && job.inputs[0] == sample.inputs[0];
    build.runner().run(&plan.only(|job| job.output == sample.output))?;
    let stubs = dispatch::stubs(build, plan, is_sample)?.remove(source_of(plan, sample)).unwrap_or_default();
    // A stub with another signature than ggml's kernel is only an overload of it.
    if !stubs.is_empty() && stubs.is_disjoint(&dispatch::names_in(&build.workspace.dir.join(&sample.output))?) {
        return Err(Error::new("its stubs are for none of this tree's kernels"));
    }
    build.runner().run(&plan.only(is_sample)).map(drop)
}

/// Takes back what the proof refutes, and then finds the idle files.
fn complete(config: &Config, tree: &Tree, mut row: Listed) -> Result<Listed> {
    loop {
        match prove(config, tree, row) {
            Ok(files) if files.is_empty() => break,
            // A joined unit cannot say which of its files is at fault.
            Ok(files) if row.joins && files.iter().any(|file| !file.starts_with("fattn")) => row.joins = false,
            Ok(files) => {
                let names = files.iter().map(|file| &*short_name(file).to_string().leak());
                row.unpruned = Vec::from_iter(row.unpruned.iter().copied().chain(names)).leak();
            }
            Err(error) => {
                // A header that refuses to compile, or that aborts in place of a launch, is named in the message.
                let is_blamed = |header: &&str| error.to_string().contains(&format!("{header}:"));
                let Some(blamed) = row.pruning.iter().copied().find(is_blamed) else { return Err(error) };
                eprintln!("{blamed} does not fit after all: {error}");
                row.pruning = Vec::from_iter(row.pruning.iter().copied().filter(|header| *header != blamed)).leak();
            }
        }
    }
    let tree = with_row(tree, row);
    let row = Listed { idle: idle_files(&Dispatch::new(config, &tree)?).leak(), ..row };
    // Linking shows that nothing misses them.
    Dispatch::new(config, &with_row(&tree, row)).map(|_| row)
}

/// Returns the files that have a kernel which is both pruned and launched on some chip.
fn prove(config: &Config, tree: &Tree, row: Listed) -> Result<Vec<String>> {
    let tree = with_row(tree, row);
    let (dispatch, mut files) = (Dispatch::new(config, &tree)?, dispatch::Names::new());
    for chip in CHIPS {
        let (launched, _) = dispatch.launch_every_shape(chip)?;
        let pruned = dispatch.pruned(chip, &launched)?;
        eprintln!(
            "{chip}: {} kernels launched, of which {} are pruned",
            launched.len(),
            pruned.values().flatten().count()
        );
        files.extend(pruned.keys().map(|source| base_name(source).into()));
    }
    Ok(files.into_iter().collect())
}

/// The instances of matrix-unit attention whose cases fattn.cu does not name.
fn idle_files(dispatch: &Dispatch) -> Vec<&'static str> {
    let named = &dispatch.names["ggml/src/ggml-cuda/fattn.cu"];
    let is_idle = |names: &dispatch::Names| !names.intersection(named).any(|name| name.contains("mma_f16_case"));
    let idle =
        dispatch.names.iter().filter(|(source, names)| source.contains("fattn-mma-f16-instance") && is_idle(names));
    idle.map(|(source, _)| &*short_name(source).to_string().leak()).collect()
}
