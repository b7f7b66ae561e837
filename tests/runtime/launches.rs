//! ggml's real host code on the fake runtime: it must not abort, and must launch no kernel that the build prunes.

use crate::machine::{Machine, built, needs_backend};
use ggml_hip_sys::RUNTIME_LOADING;
use ggml_hip_sys::chips::{CHIPS, Chip};
use libtest_mimic::Trial;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use support::trials;
use xtask::code_objects::CodeObject;
use xtask::engine::data::Kind;
use xtask::engine::job::EMPTY;
use xtask::engine::pipeline::Pipeline;
use xtask::engine::tool::output_of;
use xtask::kernels::is_stub;

/// One of each family. ggml tells the generations of CDNA apart too.
const SAMPLES: [&str; 8] = ["gfx906", "gfx90a", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1201"];

pub fn all() -> Vec<Trial> {
    let needs_program = (!cfg!(feature = "cli")).then_some("the feature `cli` is off");
    let is_repeat = RUNTIME_LOADING.then_some("run-time loading launches the same kernels");
    trials![needs_backend().or(needs_program).or(is_repeat);
        no_pruned_kernel_is_launched,
        nothing_that_this_build_offers_aborts,
    ]
}

/// No result can be right where no kernel runs, so only the end of the process counts.
#[track_caller]
fn assert_survives_selftest(machine: &Machine, arguments: &[&str]) {
    let report = machine.ggml_hip("selftest", &[&["--json"], arguments].concat()).json();
    let cases = report["devices"][0]["cases"].as_array().unwrap_or_else(|| panic!("{report}"));
    let is_lost = |case: &&Value| ["crashed", "hung", "error", "not-run"].map(Value::from).contains(&case["status"]);
    let lost: Vec<String> = cases.iter().filter(is_lost).map(Value::to_string).collect();
    assert!(lost.is_empty(), "{}", lost.join("\n"));
    assert!(cases.iter().any(|case| case["status"] == "not-finite"), "nothing was launched");
}

fn nothing_that_this_build_offers_aborts() {
    assert_survives_selftest(&Machine::new(&[built()]), &[]);
}

fn no_pruned_kernel_is_launched() {
    let sampled = SAMPLES.map(|name| Chip::find(name).unwrap().family);
    assert!(CHIPS.iter().all(|chip| sampled.contains(&chip.family)));

    let dir = tempfile::tempdir().unwrap();
    let mut config = xtask::config(dir.path());
    config.chips(&SAMPLES.join(",")).kernels("full").jobs(2).set("GGML_HIP_BLAS", "builtin");
    let mut build = Pipeline::prepare(&config, xtask::pinned_tree().unwrap()).unwrap();
    let pruned = pruned_kernels(&build);
    let module = host_code_alone(&mut build, dir.path());

    for chip in SAMPLES {
        let machine = Machine::new(&[chip]).set("FAKE_BUILT", chip).set("GGML_BACKEND_PATH", &module);
        let record = machine.path("launches");
        let machine = machine.set("FAKE_LAUNCHES", &record);
        assert_survives_selftest(&machine, &["mul_mat", "attention/", "fused/", "types/flash"]);
        machine.run("shapes");
        let launched: BTreeSet<String> = fs::read_to_string(record).unwrap().lines().map(String::from).collect();
        let both: Vec<_> = launched.intersection(&pruned[chip]).collect();
        assert!(both.is_empty(), "{chip} launches pruned kernels: {both:#?}");
        // The two lists must spell their names alike, or they could never meet.
        let is_pruned_elsewhere = |name: &String| pruned.values().any(|names| names.contains(name));
        assert!(launched.iter().any(is_pruned_elsewhere), "{chip}");
        println!("{chip}: {} kernels launched, {} pruned", launched.len(), pruned[chip].len());
    }
}

/// Compiles each file's pruning header without the file. The kernels in the result are those that it empties.
fn pruned_kernels(build: &Pipeline) -> BTreeMap<&'static str, BTreeSet<String>> {
    let is_pruned = |arguments: &[String]| arguments.iter().any(|argument| argument == "-include");
    let mut graph = build.plan.graph.only(|job| matches!(job.kind, Kind::HipDevice(_)) && is_pruned(&job.args));
    for job in graph.jobs.iter_mut().filter(|job| matches!(job.kind, Kind::HipDevice(_))) {
        (*job.args.last_mut().unwrap(), job.inputs) = (EMPTY.into(), vec![EMPTY.into()]);
    }
    build.runner().run(&graph).unwrap_or_else(|error| panic!("{error}"));
    let mut pruned = BTreeMap::<_, BTreeSet<_>>::new();
    for job in &graph.jobs {
        let Kind::HipDevice(target) = &job.kind else { continue };
        let elf = fs::read(build.workspace.dir.join(&job.output)).unwrap();
        let object = CodeObject { target: target.to_string(), elf };
        let stubs = object.kernels().into_iter().filter(|(_, code)| is_stub(code));
        pruned.entry(target.chip.name).or_default().extend(stubs.map(|(name, _)| name));
    }
    pruned
}

/// A module of the full set with no device code, which the fake runtime never reads.
fn host_code_alone(build: &mut Pipeline, dir: &Path) -> PathBuf {
    build.plan.graph = build.plan.graph.only(|job| matches!(job.kind, Kind::Host | Kind::HipHost));
    let bundles = build.plan.archives.iter_mut().flat_map(|archive| &mut archive.device_code);
    bundles.for_each(|(_, bundle)| *bundle = EMPTY.into());
    build.compile().unwrap_or_else(|error| panic!("{error}"));
    let (module, mut link) = (dir.join("module.so"), Command::new("c++"));
    link.current_dir(xtask::checkout()).args(["-shared", "-fPIC", "-Wl,-Bsymbolic", "tests/runtime/module.cpp"]);
    output_of(link.arg("-L").arg(build.lib_dir()).args(["-lggml-hip", "-lggml-base", "-o"]).arg(&module)).unwrap();
    module
}
