//! ggml's real host code on the fake runtime: it must not abort, and must launch no kernel that the build prunes.

use crate::machine::{Machine, Run, built, needs_backend};
use ggml_hip_devices::kernel_set::{HEAD_SIZES, MMQ_TYPES};
use ggml_hip_sys::RUNTIME_LOADING;
use ggml_hip_sys::chips::{CHIPS, Chip};
use libtest_mimic::Trial;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use support::trials;
use tempfile::TempDir;
use xtask::code_objects::CodeObject;
use xtask::engine::data::Kind;
use xtask::engine::files;
use xtask::engine::job::EMPTY;
use xtask::engine::pipeline::Pipeline;
use xtask::engine::tool::output_of;
use xtask::kernels::is_stub;

/// One of each family. ggml tells the generations of CDNA apart too.
const SAMPLES: [&str; 8] = ["gfx906", "gfx90a", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1200"];

pub fn all() -> Vec<Trial> {
    let needs_program = (!cfg!(feature = "cli")).then_some("the feature `cli` is off");
    let is_repeat = RUNTIME_LOADING.then_some("run-time loading launches the same kernels");
    trials![needs_backend().or(needs_program).or(is_repeat);
        no_pruned_kernel_is_launched,
        a_smaller_set_launches_only_its_own_kernels_and_names_the_others_once,
        nothing_that_this_build_offers_aborts,
        weights_without_a_kernel_are_dequantised_in_slices,
        quantised_kernels_have_room_to_read_whole_tiles,
        a_graph_is_not_replayed_once_its_scratch_memory_is_freed,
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

    let set = HostCode::of("full", &SAMPLES);
    for chip in SAMPLES {
        let machine = set.machine(chip);
        assert_survives_selftest(&machine, &["mul_mat", "attention/", "fused/", "types/flash"]);
        assert_eq!(suggestions(&machine.run("shapes")), [""; 0]);
        let launched = set.launched(&machine, chip);
        // The two lists must spell their names alike, or they could never meet.
        let is_pruned_elsewhere = |name: &String| set.pruned.values().any(|names| names.contains(name));
        assert!(launched.iter().any(is_pruned_elsewhere), "{chip}");
        println!("{chip}: {} kernels launched, {} pruned", launched.len(), set.pruned[chip].len());
    }
}

fn smaller_set() -> HostCode {
    HostCode::of("lean,q4_k,fattn128", &["gfx1100"])
}

fn weights_without_a_kernel_are_dequantised_in_slices() {
    let run = smaller_set().machine("gfx1100").set("FAKE_MEMORY", "256").run("large-weights");
    assert!(run.events().filter(|event| event.what == "builtin").count() > 1, "{}", run.stderr);
}

fn quantised_kernels_have_room_to_read_whole_tiles() {
    // A tile has up to 128 columns of 144 bytes. The activations and the indices of experts are read by the tile.
    let run = smaller_set().machine("gfx1100").set("FAKE_MEMORY", "256").run("few-tokens");
    let (_, scratch) = run.stderr.split_once("computing").unwrap();
    let sizes = Vec::from_iter(scratch.lines().filter_map(|line| line.strip_prefix("size: ")?.parse::<usize>().ok()));
    assert!(sizes.len() >= 2 && sizes.iter().all(|size| *size > 128 * 144), "{sizes:?}");
}

fn a_graph_is_not_replayed_once_its_scratch_memory_is_freed() {
    let set = smaller_set();
    for (mebibytes, is_freed) in [("256", false), ("56", true)] {
        let run = set.machine("gfx1100").set("FAKE_MEMORY", mebibytes).run("outgrown-scratch");
        // A replay reports no launches.
        let (before, again) = run.stderr.split_once("again").unwrap();
        assert_eq!((before.contains("the GPU is full"), again.contains("fake: kernel")), (is_freed, is_freed));
    }
}

fn a_smaller_set_launches_only_its_own_kernels_and_names_the_others_once() {
    let set = smaller_set();
    let machine = set.machine("gfx1100");
    let run = machine.run("shapes");
    let sizes = HEAD_SIZES.iter().map(|size| format!("fattn{size}"));
    let mut missing = Vec::from_iter(MMQ_TYPES.iter().chain(&["mmf", "softcap"]).map(|it| it.to_string()).chain(sizes));
    missing.retain(|item| item != "q4_k" && item != "fattn128");
    missing.sort();
    assert_eq!(suggestions(&run), missing);
    let launched = set.launched(&machine, "gfx1100");
    for kernel in ["flash_attn_ext_f16ILi128E", "flash_attn_tileILi128E", "flash_attn_ext_vecILi128E", "mul_mat_qI"] {
        assert!(launched.iter().any(|name| name.contains(kernel)), "{kernel}");
    }
}

/// The items that the log asks for, sorted.
fn suggestions(run: &Run) -> Vec<&str> {
    let lines = run.stderr.lines().filter_map(|line| line.strip_suffix(" to GGML_HIP_KERNELS.")?.rsplit(' ').next());
    let mut items = Vec::from_iter(lines);
    items.sort();
    items
}

/// The host code of one kernel set as a module, and the kernels that the set prunes on each chip.
struct HostCode {
    module: PathBuf,
    pruned: BTreeMap<&'static str, BTreeSet<String>>,
    _dir: TempDir,
}

impl HostCode {
    fn of(kernels: &str, chips: &[&str]) -> HostCode {
        let dir = TempDir::new().unwrap();
        let mut config = xtask::config(dir.path());
        config.chips(&chips.join(",")).kernels(kernels).jobs(2).set("GGML_HIP_BLAS", "builtin");
        let mut build = Pipeline::prepare(&config, xtask::pinned_tree().unwrap()).unwrap();
        HostCode { pruned: pruned_kernels(&build), module: host_code_alone(&mut build, dir.path()), _dir: dir }
    }

    fn machine(&self, chip: &str) -> Machine {
        let machine = Machine::new(&[chip]).set("GGML_BACKEND_PATH", &self.module);
        let record = machine.path("launches");
        machine.set("FAKE_LAUNCHES", record)
    }

    /// The kernels that the machine has launched so far, of which none may be pruned.
    fn launched(&self, machine: &Machine, chip: &str) -> BTreeSet<String> {
        let record = fs::read_to_string(machine.path("launches")).unwrap();
        let launched = BTreeSet::from_iter(record.lines().map(String::from));
        let both = Vec::from_iter(launched.intersection(&self.pruned[chip]));
        assert!(both.is_empty(), "{chip} launches pruned kernels: {both:#?}");
        launched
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

/// A bundle whose code for each target is only its name, which is all that the fake runtime reads.
fn bundle_without_code(targets: &[String]) -> Vec<u8> {
    let number = |value: usize| (value as u64).to_le_bytes();
    let mut bundle = [&b"__CLANG_OFFLOAD_BUNDLE__"[..], &number(targets.len())].concat();
    for id in targets.iter().map(|target| format!("hipv4-amdgcn-amd-amdhsa--{target}")) {
        bundle.extend([bundle.len() + 24, id.len(), id.len()].map(number).concat());
        bundle.extend(id.bytes());
    }
    bundle
}

/// A module of the full set with no device code.
fn host_code_alone(build: &mut Pipeline, dir: &Path) -> PathBuf {
    build.plan.graph = build.plan.graph.only(|job| matches!(job.kind, Kind::Host | Kind::HipHost));
    let bundles = build.plan.archives.iter_mut().flat_map(|archive| &mut archive.device_code);
    bundles.for_each(|(_, bundle)| *bundle = "stand-in.bundle".into());
    let stand_in = bundle_without_code(&build.toolchain.gpu.targets());
    files::write(&build.workspace.dir.join("stand-in.bundle"), stand_in).unwrap();
    build.compile().unwrap_or_else(|error| panic!("{error}"));
    let (module, mut link) = (dir.join("module.so"), Command::new("c++"));
    link.current_dir(xtask::checkout()).args(["-shared", "-fPIC", "-Wl,-Bsymbolic", "tests/runtime/module.cpp"]);
    output_of(link.arg("-L").arg(build.lib_dir()).args(["-lggml-hip", "-lggml-base", "-o"]).arg(&module)).unwrap();
    module
}
