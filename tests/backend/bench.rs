//! `ggml-hip bench`, on a pretend GPU whose speed is known.

use crate::program::{fault, items, needs_pretend_gpu, needs_program, pretend, pretend_module, run, text};
use libtest_mimic::Trial;
use serde_json::Value;
use support::{assert_has, trials};

/// The seconds that `PRETEND_SLOW` adds.
const DELAY: f64 = 0.02;

pub fn all() -> Vec<Trial> {
    let mut all = trials![needs_pretend_gpu();
        each_side_has_its_own_blas,
        the_gpu_is_compared_with_the_cpu,
        a_report_has_all_three_parts,
        two_modules_are_compared,
        a_missing_vendor_blas_is_no_failure,
        a_wrong_result_or_a_crash_gets_no_time,
        a_layer_is_timed_only_if_it_is_right,
        a_build_without_flash_attention_is_no_failure,
        no_gpu_is_a_failure,
    ];
    all.extend(trials![needs_program(); the_usual_shapes_are_listed, mistakes_are_named]);
    all
}

/// Unlike a median, this holds on a busy machine.
fn fastest_round(report: &Value, side: usize) -> f64 {
    let rounds = items(&report["cases"]).iter().flat_map(|case| items(&case["results"][side]["rounds"]));
    rounds.filter_map(Value::as_f64).reduce(f64::min).unwrap()
}

fn each_side_has_its_own_blas() {
    let report = pretend("bench --quick --json --type f32", &[("PRETEND_SLOW", "builtin")]).with_code(0).json();
    assert_eq!([0, 1].map(|side| text(&report["sides"][side]["blas"])), ["rocblas", "builtin"]);
    let number = |case: usize, side: usize, key: &str| report["cases"][case]["results"][side][key].as_f64().unwrap();
    let is_near = |a: f64, b: f64| (a / b - 1.0).abs() < 1e-9;

    let mut rounds: Vec<f64> =
        items(&report["cases"][0]["results"][1]["rounds"]).iter().flat_map(|it| it.as_f64()).collect();
    rounds.sort_by(f64::total_cmp);
    assert!(
        rounds.len() == 3 && fastest_round(&report, 1) >= DELAY && is_near(number(0, 1, "seconds"), rounds[1]),
        "{report}"
    );
    assert!(is_near(number(0, 1, "tflops") * 1e12 * rounds[1], 2.0 * 32.0 * 24.0 * 256.0), "{report}");
    assert!(is_near(number(0, 1, "ratio"), number(0, 0, "seconds") / rounds[1]), "{report}");
    assert!(fastest_round(&report, 0) < DELAY, "{report}");
    let mean = report["sides"][1]["geometric_mean"].as_f64().unwrap();
    assert!(is_near(mean * mean, number(0, 1, "ratio") * number(1, 1, "ratio")), "{report}");
}

fn two_modules_are_compared() {
    let folder = tempfile::tempdir().unwrap();
    let slow = folder.path().join("sluggish.so");
    std::fs::copy(pretend_module(), &slow).unwrap();
    let arguments = ["bench", "--quick", "q8_0", "--backend", slow.to_str().unwrap(), "--backend", pretend_module()];
    let report = run(&[&arguments[..], &["--json"]].concat(), &[("PRETEND_SLOW", "sluggish")]).with_code(0).json();
    assert_eq!(items(&report["sides"]).len(), 2);
    assert!(fastest_round(&report, 0) >= DELAY && fastest_round(&report, 1) < DELAY, "{report}");
    let output = run(&arguments, &[]).with_code(0).stdout;
    for part in ["sluggish.so: Pretend0", "[2]/[1]", "geometric mean, all"] {
        assert_has(&output, part);
    }
}

fn a_missing_vendor_blas_is_no_failure() {
    let output = pretend("bench --quick token/f16", &[("PRETEND_NO_ROCBLAS", "1")]).with_code(0).stdout;
    assert_has(&output, "rocblas: unavailable");
    let row = output.lines().find(|line| line.starts_with("token/f16/")).expect(&output);
    assert!(row.matches('%').count() == 2 && output.contains("[3]/[2]"), "{output}");
}

fn the_gpu_is_compared_with_the_cpu() {
    let slow = [("PRETEND_SLOW", "builtin")];
    let report = pretend("bench --quick --json --type f32", &slow).with_code(0).json();
    assert_eq!([&report["sides"][2]["blas"], &report["sides"][2]["device"]["name"]], ["cpu", "CPU"]);
    let seconds = |side: usize| report["cases"][1]["results"][side]["seconds"].as_f64().unwrap();
    let over_cpu = report["sides"][1]["over_cpu"]["token"].as_f64().unwrap();
    assert!((over_cpu * seconds(1) / seconds(2) - 1.0).abs() < 1e-9, "{report}");
    let output = pretend("bench --quick --type f32", &slow).with_code(0).stdout;
    assert_eq!(output.matches("On single tokens, the ").count(), 2, "{output}");
}

fn a_report_has_all_three_parts() {
    let output = run(&["--report", "--quick"], &[("GGML_BACKEND_PATH", pretend_module())]).stdout;
    assert_eq!((output.matches("```text\n").count(), output.matches("\n```\n").count()), (3, 3), "{output}");
    ["\nBuild\n", "\nPassed.\n", " times as fast as the "].iter().for_each(|part| assert_has(&output, part));
}

fn a_wrong_result_or_a_crash_gets_no_time() {
    for (name, detail) in [("zeros", "the result is wrong"), ("crash", "pretended failure")] {
        let report = pretend("bench --quick --json --type q4_K --blas auto --skip layer", &fault(name, "MUL_MAT"))
            .with_code(1)
            .json();
        for case in [0, 1] {
            assert_has(text(&report["cases"][case]["results"][0]["detail"]), detail);
        }
    }
}

fn a_layer_is_timed_only_if_it_is_right() {
    let report = pretend("bench --quick --json layer --rounds 4", &[("PRETEND_SLOW", "builtin")]).with_code(0).json();
    let cases = items(&report["cases"]);
    let rounds = |case: &Value, side: usize| items(&case["results"][side]["rounds"]).len();
    assert!(cases.len() == 5 && cases.iter().all(|case| [0, 1, 2].map(|side| rounds(case, side)) == [4, 4, 3]));
    // Whisper's has matrices of 4 x 64 x 64 and 2 x 64 x 128, and two products in attention.
    let number = |key: &str| cases[0]["results"][0][key].as_f64().unwrap();
    assert_eq!((number("tflops") * 1e12 * number("seconds")).round(), 2.0 * 24.0 * (32768.0 + 2.0 * 24.0 * 64.0));
    // A graph in Q4_K_M has two layers, and the time is that of one.
    assert_eq!(cases[4]["name"], "layer/q4_K/llama/1/plain");
    assert!(fastest_round(&report, 1) >= DELAY / 2.0 && fastest_round(&report, 1) < DELAY, "{report}");

    for name in ["zeros", "nan"] {
        let report = pretend("bench --quick --json layer --blas auto", &fault(name, "ADD")).with_code(1).json();
        for case in items(&report["cases"]) {
            assert_has(text(&case["results"][0]["detail"]), "the result is wrong");
        }
    }
}

fn a_build_without_flash_attention_is_no_failure() {
    let without = fault("unsupported", "FLASH_ATTN_EXT");
    let output =
        pretend("bench --blas auto --rounds 1 layer/*flash token/q8_0/4096x1x4096", &without).with_code(0).stdout;
    assert_eq!(output.matches(" unsupported\n").count(), 5, "{output}");
}

fn no_gpu_is_a_failure() {
    assert_has(&pretend("bench", &[("PRETEND_GPUS", "0")]).with_code(1).stdout, "nothing was timed");
}

fn the_usual_shapes_are_listed() {
    let list = run(&["bench", "--list"], &[]).with_code(0).stdout;
    for name in [
        "gemm/f32/4096x4096x512",
        "gemm/f16/4096x4096x512",
        "prompt/q4_K/11008x512x4096",
        "token/q8_0/4096x1x4096",
        "layer/f16/whisper/1500/plain",
        "layer/q4_K/llama/512/flash",
    ] {
        assert_has(&list, name);
    }
}

fn mistakes_are_named() {
    for (arguments, message) in [
        (["--shape", "64x64"], "three positive sizes"),
        (["--shape", "64x0x64"], "three positive sizes"),
        (["--shape", "99999x99999x256"], "under 2^31 elements"),
        (["--shape", "64x64x64"], "q4_K comes in blocks of 256"),
        (["--type", "q9"], "choose from f32, f16"),
        (["--blas", "mkl"], "rocblas, builtin, auto"),
    ] {
        assert_has(&run(&[&["bench"][..], &arguments].concat(), &[]).with_code(2).stderr, message);
    }
}
