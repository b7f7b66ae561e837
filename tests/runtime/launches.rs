//! ggml's real CPU side on the fake runtime: it must not abort, and must launch no kernel that the build prunes.

use crate::machine::{Machine, built, needs_backend};
use ggml_hip_build::Tree;
use ggml_hip_devices::kernel_set::{HEAD_SIZES, MMQ_TYPES};
use ggml_hip_sys::RUNTIME_LOADING;
use ggml_hip_sys::chips::{CHIPS, Chip};
use libtest_mimic::Trial;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use support::{assert_has, trials};
use xtask::dispatch::{self, Dispatch};
use xtask::engine::pipeline::Pipeline;
use xtask::engine::{collect_warnings, copy_tree};

pub fn all() -> Vec<Trial> {
    let needs_program = (!cfg!(feature = "cli")).then_some("the feature `cli` is off");
    let is_repeat = RUNTIME_LOADING.then_some("run-time loading launches the same kernels");
    trials![needs_backend().or(needs_program).or(is_repeat);
        no_pruned_kernel_is_launched,
        a_smaller_set_launches_only_its_own_kernels_and_names_the_others_once,
        without_experts_and_groups_none_of_their_kernels_is_launched,
        nothing_that_this_build_offers_aborts,
        what_does_not_fit_a_tree_is_built_or_declined_and_the_rest_is_kept,
        weights_without_a_kernel_are_dequantised_in_slices,
        quantised_kernels_have_room_to_read_whole_tiles,
        a_long_soft_max_is_shared_by_no_more_units_than_it_can_add_up,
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
    let sampled = dispatch::CHIPS.map(|name| Chip::find(name).unwrap().family);
    assert!(CHIPS.iter().all(|chip| sampled.contains(&chip.family)));
    with_set("full", &dispatch::CHIPS, |set| {
        for chip in dispatch::CHIPS {
            let (mut launched, log) = set.launch_every_shape(chip).unwrap();
            assert_eq!(suggestions(&log), [""; 0]);
            let machine = machine_with(set, chip);
            // Rows of 192 are a multiple of what 32 lanes read at once, and not of what CDNA's 64 do.
            assert_survives_selftest(&machine, &["fault/experts/f16"]);
            let takes_mmf = fs::read_to_string(machine.path("launches")).unwrap().contains("mul_mat_f");
            assert_eq!(takes_mmf, ["gfx1100", "gfx1151", "gfx1200"].contains(&chip), "{chip}");
            assert_survives_selftest(&machine, &["mul_mat", "attention/", "fused/", "fault/", "types/flash"]);
            launched.extend(fs::read_to_string(machine.path("launches")).unwrap().lines().map(String::from));
            assert_eq!(set.pruned(chip, &launched).unwrap(), BTreeMap::new(), "{chip} launches pruned kernels");
            // This shows that the check can fail: a chip with a matrix unit prunes tiles that one without needs.
            assert!(chip != "gfx1030" || !set.pruned("gfx1100", &launched).unwrap().is_empty());
        }
    });
}

fn a_smaller_set_launches_only_its_own_kernels_and_names_the_others_once() {
    with_smaller_set(|set| {
        let (launched, log) = set.launch_every_shape("gfx1100").unwrap();
        let sizes = HEAD_SIZES.iter().map(|size| format!("fattn{size}"));
        let mut missing =
            Vec::from_iter(MMQ_TYPES.iter().chain(&["mmf", "softcap"]).map(|it| it.to_string()).chain(sizes));
        missing.retain(|item| item != "q4_k" && item != "fattn128");
        missing.sort();
        assert_eq!(suggestions(&log), missing);
        assert_eq!(set.pruned("gfx1100", &launched).unwrap(), BTreeMap::new());
        for kernel in ["flash_attn_ext_f16ILi128E", "flash_attn_tileILi128E", "flash_attn_ext_vecILi128E", "mul_mat_qI"]
        {
            assert!(launched.iter().any(|name| name.contains(kernel)), "{kernel}");
        }
    });
}

fn without_experts_and_groups_none_of_their_kernels_is_launched() {
    with_set("whisper", &["gfx942", "gfx1100"], |set| {
        for chip in ["gfx942", "gfx1100"] {
            let (launched, log) = set.launch_every_shape(chip).unwrap();
            assert!(["fattn64", "iq4_nl", "mmf"].iter().all(|item| suggestions(&log).contains(item)), "{log}");
            assert_eq!(set.pruned(chip, &launched).unwrap(), BTreeMap::new());
            for kernel in ["flash_attn_ext_vecILi64E", "flash_attn_tileILi64E", "mul_mat_fI"] {
                assert!(launched.iter().any(|name| name.contains(kernel)), "{kernel} on {chip}");
            }
        }
    });
}

fn what_does_not_fit_a_tree_is_built_or_declined_and_the_rest_is_kept() {
    let dir = tempfile::tempdir().unwrap();
    let sources = dir.path().join("carrier/ggml");
    copy_tree(xtask::pinned_tree().unwrap(), &sources).unwrap();
    fs::write(dir.path().join("carrier/Cargo.toml"), "[package]\nname = \"next-sys\"\nversion = \"1.2.3\"\n").unwrap();
    let edit = |name: &str, old: &str, new: &str| {
        let file = sources.join("src/ggml-cuda").join(name);
        fs::write(&file, fs::read_to_string(&file).unwrap().replace(old, new)).unwrap();
    };
    // The stand-in for `mmf` lacks the new function, and the repair of CLAMP wants the old name.
    edit("mmf.cuh", "#pragma once", "#pragma once\ninline bool ggml_cuda_mmf_is_on() { return true; }");
    edit("ggml-cuda.cu", "if (ggml_cuda_should_use_mmf(", "if (ggml_cuda_mmf_is_on() && ggml_cuda_should_use_mmf(");
    for name in ["clamp.cuh", "clamp.cu", "ggml-cuda.cu"] {
        edit(name, "ggml_cuda_op_clamp", "ggml_cuda_clamp");
    }

    let mut config = dispatch::config(&dir.path().join("out"), "lean,q4_k,fattn128", &["gfx1100"]);
    let (warnings, tree) = (collect_warnings(&mut config), Tree::open(&sources).unwrap());
    let build = Pipeline::prepare(&config, &tree).unwrap();
    assert_eq!(build.plan.kernels.to_string(), "lean,q4_k,mmf,fattn128");
    assert_has(&build.plan.graph.generated["generated/ggml-hip-tree.h"], "UNREPAIRED_OPS \"CLAMP\",\"SCALE\",\n");
    let [repair, stand_in] = &warnings.for_report()[..] else { panic!("{:?}", warnings.for_report()) };
    assert_has(repair, "ggml 0.26.0 of next-sys 1.2.3: our repair packed-views.h does not fit, so the CPU takes CLAMP");
    assert_has(stand_in, "`mmf` does not fit");
}

fn weights_without_a_kernel_are_dequantised_in_slices() {
    with_smaller_set(|set| {
        let run = machine_with(set, "gfx1100").set("FAKE_MEMORY", "256").run("large-weights");
        assert!(run.events().filter(|event| event.what == "builtin").count() > 1, "{}", run.stderr);
    });
}

fn quantised_kernels_have_room_to_read_whole_tiles() {
    with_smaller_set(|set| {
        // A tile has up to 128 columns of 144 bytes. The activations and the indices of experts are read by the tile.
        let run = machine_with(set, "gfx1100").set("FAKE_MEMORY", "256").run("few-tokens");
        let (_, scratch) = run.stderr.split_once("computing").unwrap();
        let sizes =
            Vec::from_iter(scratch.lines().filter_map(|line| line.strip_prefix("size: ")?.parse::<usize>().ok()));
        assert!(sizes.len() >= 2 && sizes.iter().all(|size| *size > 128 * 144), "{sizes:?}");
    });
}

fn a_long_soft_max_is_shared_by_no_more_units_than_it_can_add_up() {
    with_smaller_set(|set| {
        for (units, is_shared) in [("228", true), ("304", false)] {
            let machine = machine_with(set, "gfx1100").set("FAKE_UNITS", units);
            assert_survives_selftest(&machine, &["soft_max/vocabulary"]);
            let launches = fs::read_to_string(machine.path("launches")).unwrap();
            assert_eq!(launches.contains("soft_max_f32_parallelize_cols"), is_shared, "{launches}");
        }
    });
}

fn a_graph_is_not_replayed_once_its_scratch_memory_is_freed() {
    with_smaller_set(|set| {
        for (mebibytes, is_freed) in [("256", false), ("56", true)] {
            let run = machine_with(set, "gfx1100").set("FAKE_MEMORY", mebibytes).run("outgrown-scratch");
            // A replay reports no launches.
            let (before, again) = run.stderr.split_once("again").unwrap();
            assert_eq!((before.contains("the GPU is full"), again.contains("fake: kernel")), (is_freed, is_freed));
        }
    });
}

/// The items that the log asks for, sorted.
fn suggestions(log: &str) -> Vec<&str> {
    let mut items =
        Vec::from_iter(log.lines().filter_map(|line| line.strip_suffix(" to GGML_HIP_KERNELS.")?.rsplit(' ').next()));
    items.sort();
    items
}

fn with_smaller_set(test: impl Fn(&Dispatch)) {
    with_set("lean,q4_k,fattn128", &["gfx1100"], test);
}

fn with_set(kernels: &str, chips: &[&str], test: impl Fn(&Dispatch)) {
    let dir = tempfile::tempdir().unwrap();
    let config = dispatch::config(dir.path(), kernels, chips);
    test(&Dispatch::new(&config, xtask::pinned_tree().unwrap()).unwrap());
}

/// Its programs load the set as a module, and it records their launches.
fn machine_with(set: &Dispatch, chip: &str) -> Machine {
    let machine = Machine::new(&[chip]).set("GGML_BACKEND_PATH", set.module());
    let record = machine.path("launches");
    machine.set("FAKE_LAUNCHES", record)
}
