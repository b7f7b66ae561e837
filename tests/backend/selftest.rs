//! That `ggml-hip selftest` catches what it is meant to, shown on a pretend GPU.

use crate::program::{fault, in_crate, items, needs_pretend_gpu, needs_program, pretend, pretend_module, run, text};
use libtest_mimic::Trial;
use serde_json::Value;
use std::collections::BTreeSet;
use support::{assert_has, trial, trials};

/// The faults strike the second of these cases.
const THREE_CASES: &str = "selftest --quick unary/neg/f32 unary/sqr/f32 unary/sqrt/f32";

pub fn all() -> Vec<Trial> {
    let mut all = trials![needs_pretend_gpu();
        a_sound_gpu_passes,
        a_failure_is_shown_with_its_place,
        a_hang_is_ended,
        a_stuck_gpu_is_given_up,
        a_stale_replay_is_caught,
        skipped_is_not_passed,
        no_gpu_is_a_failure,
        each_gpu_is_judged_by_itself,
        the_seed_decides_the_inputs,
        the_variable_names_a_module,
    ];
    all.extend(trials![needs_program(); every_op_of_the_backend_has_a_quick_case, mistakes_are_named]);
    let faults = [
        ("one_element", "wrong", "1 of 804 elements"),
        ("nan", "not-finite", "is NaN"),
        ("infinity", "not-finite", "is inf"),
        ("unwritten", "not-finite", "[66, 2, 1, 1] is NaN"),
        ("read_past", "not-finite", "[0, 0, 0, 0] is NaN"),
        ("copy_past", "stray-write", "after the result of SQR"),
        ("write_before", "stray-write", "before the result of SQR"),
        ("write_input", "stray-write", "inside input 0"),
        ("error", "error", "computing failed"),
        ("crash", "crashed", "pretended failure"),
    ];
    all.extend(faults.map(|(name, status, detail)| {
        trial(format!("selftest::catches::{name}"), needs_pretend_gpu(), move || {
            let report = pretend(&format!("{THREE_CASES} --json"), &fault(name, "SQR")).with_code(1).json();
            assert_eq!(statuses(&report["devices"][0]), ["passed", status, "passed"]);
            assert_has(text(&report["devices"][0]["cases"][1]["detail"]), detail);
            assert_eq!(report["passed"], false);
        })
    }));
    all
}

fn statuses(device: &Value) -> Vec<&str> {
    items(&device["cases"]).iter().map(|case| text(&case["status"])).collect()
}

/// The CPU's usual code against its plainest, which shows that every quick case is well formed.
fn a_sound_gpu_passes() {
    let output = pretend("selftest --quick", &[]).with_code(0).stdout;
    assert_has(&output, "Pretend0: ");
    assert!(output.ends_with("Passed.\n"), "{output}");
}

fn a_failure_is_shown_with_its_place() {
    let output = pretend(THREE_CASES, &fault("one_element", "SQR")).with_code(1).stdout;
    for part in ["WRONG unary/sqr/f32/67x3x2x2: error ", "allowed 1.0e-5", "at [0, 0, 0, 1]", "2 passed, 1 FAILED"] {
        assert_has(&output, part);
    }
}

fn a_hang_is_ended() {
    let report = pretend(&format!("{THREE_CASES} --json --timeout 2"), &fault("hang", "SQR")).with_code(1).json();
    assert_eq!(statuses(&report["devices"][0]), ["passed", "hung", "passed"]);
}

fn a_stuck_gpu_is_given_up() {
    let report = pretend("selftest unary/sqr/ --json --timeout 1", &fault("hang", "SQR")).with_code(1).json();
    let statuses = statuses(&report["devices"][0]);
    assert_eq!(statuses[..4], ["hung", "hung", "hung", "not-run"]);
    assert!(statuses[4..].iter().all(|status| *status == "not-run"), "{report}");
}

fn a_stale_replay_is_caught() {
    let report = pretend("selftest replayed/f32/9x1x --json", &fault("stale", "ADD")).with_code(1).json();
    assert_eq!(statuses(&report["devices"][0]), ["not-finite"]);
}

fn skipped_is_not_passed() {
    let output = pretend(THREE_CASES, &fault("unsupported", "SQR")).with_code(0).stdout;
    assert_has(&output, "2 passed, 1 skipped");
    assert_has(&output, "does not support this SQR");
    assert_has(&pretend("selftest unary/sqr/", &fault("unsupported", "SQR")).with_code(1).stdout, "nothing was tested");
}

fn no_gpu_is_a_failure() {
    assert_has(&pretend("selftest", &[("PRETEND_GPUS", "0")]).with_code(1).stdout, "no GPU is usable");
    assert_has(&pretend("selftest", &fault("crash_at_start", "")).with_code(1).stdout, "pretended failure");
    let hidden = [("HIP_VISIBLE_DEVICES", "-1"), ("CUDA_VISIBLE_DEVICES", "-1")];
    let report = run(&["selftest", "--json"], &hidden).with_code(1).json();
    assert!(
        report["passed"] == false && items(&report["devices"]).is_empty() && !items(&report["problems"]).is_empty()
    );
}

fn each_gpu_is_judged_by_itself() {
    let variables = [&fault("nan", "SQR")[..], &[("PRETEND_GPUS", "2")]].concat();
    let report = pretend(&format!("{THREE_CASES} --json"), &variables).with_code(1).json();
    assert_eq!([0, 1].map(|gpu| report["devices"][gpu]["counts"]["failed"].as_u64()), [Some(0), Some(1)]);
    pretend(&format!("{THREE_CASES} --device pretend0"), &variables).with_code(0);
    assert_has(&pretend("selftest --device ROCm7", &variables).with_code(2).stderr, "one of: Pretend0 (");
}

fn the_seed_decides_the_inputs() {
    let error = |arguments: &str| {
        let report = pretend(&format!("selftest --quick --json vector/q4_0 {arguments}"), &[]).with_code(0).json();
        items(&report["devices"][0]["cases"]).last().unwrap()["error"].as_f64().unwrap()
    };
    assert_eq!(error("--seed 1"), error("unary/neg --seed 1"));
    assert_ne!(error("--seed 1"), error("--seed 2"));
}

fn the_variable_names_a_module() {
    let ended = run(&["selftest", "--quick", "unary/neg"], &[("GGML_BACKEND_PATH", pretend_module())]);
    assert_has(&ended.with_code(0).stdout, "Pretend0");
}

/// Fails when a new ggml brings a new operation.
fn every_op_of_the_backend_has_a_quick_case() {
    let cases = run(&["selftest", "--list", "--json"], &[]).with_code(0).json();
    let names: BTreeSet<&str> = items(&cases).iter().map(|case| text(&case["name"])).collect();
    assert_eq!(names.len(), items(&cases).len(), "two cases have one name");
    let quick = items(&cases).iter().filter(|case| case["quick"] == true);
    let tested: BTreeSet<&str> = quick.flat_map(|case| items(&case["ops"])).map(text).collect();

    let source = std::fs::read_to_string(in_crate("vendor/ggml/src/ggml-cuda/ggml-cuda.cu")).unwrap();
    let (_, function) = source.split_once("static bool ggml_backend_cuda_device_supports_op(").unwrap();
    let labels = function.split_once("\n}").unwrap().0.split("case GGML_").skip(1);
    let offered: Vec<&str> = labels.filter_map(|label| Some(label.split_once(':')?.0.split_once("OP_")?.1)).collect();
    assert!(offered.contains(&"MUL_MAT") && offered.contains(&"GELU"), "ggml's source was not understood");
    let is_missing = |op: &&str| !tested.contains(op) && !["NONE", "UNARY", "GLU"].contains(op);
    assert_eq!(offered.into_iter().filter(is_missing).collect::<Vec<_>>(), [""; 0]);
}

fn mistakes_are_named() {
    let manifest = in_crate("Cargo.toml");
    for (arguments, message) in [
        (&["unary", "no_such_op"][..], "no case matches `no_such_op`"),
        (&["unary", "--skip", "*"], "--skip leaves no case"),
        (&["--backend", "missing.so"], "missing.so, which is not a file"),
        (&["--backend", manifest.to_str().unwrap()], "ggml cannot load"),
        (&["--timeout", "0"], "--timeout"),
    ] {
        assert_has(&run(&[&["selftest"], arguments].concat(), &[]).with_code(2).stderr, message);
    }
}
