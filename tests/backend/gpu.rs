//! This build's kernels on this machine's GPUs, real or presented by Cargo's `runner`.

use crate::program::{items, needs_program, run, text};
use ggml_hip_sys::{KERNELS, devices};
use libtest_mimic::Trial;
use support::trials;

pub fn all() -> Vec<Trial> {
    let no_gpu = || devices::report().usable().next().is_none().then_some("no usable GPU");
    trials![needs_program().or_else(no_gpu); the_quick_selftest_passes, the_quick_bench_runs]
}

fn the_quick_selftest_passes() {
    let ended = run(&["selftest", "--quick", "--json"], &[]);
    let report = ended.json();
    // A smaller set has no attention, and BLAS cannot take every layout of quantised weights.
    let is_left_out = |name: &str| KERNELS != "full" && (name.contains("flash_attn") || name.contains("/views/q4_K/"));
    // These are ggml's faults on some chips, which the backend declines.
    let is_declined = |name: &str| ["/6x1x256", "/nvfp4/"].iter().any(|part| name.contains(part));
    let may_be_skipped = |name: &str| is_left_out(name) || is_declined(name);
    let cases = items(&report["devices"]).iter().flat_map(|device| items(&device["cases"]));
    let unexpected: Vec<String> = cases
        .filter(|case| {
            case["status"] != "passed" && !(case["status"] == "skipped" && may_be_skipped(text(&case["name"])))
        })
        .map(|case| case.to_string())
        .collect();
    assert!(unexpected.is_empty(), "{}", unexpected.join("\n"));
    ended.with_code(0);
}

fn the_quick_bench_runs() {
    let report = run(&["bench", "--quick", "--json"], &[]).with_code(0).json();
    assert!(!report["sides"][0]["unavailable"].to_string().contains("GGML_HIP_BLAS"), "{report}");
    assert_eq!(report["sides"][1]["device"]["blas"], "builtin");
    assert!(items(&report["cases"]).iter().all(|case| case["results"][1]["status"] == "timed"), "{report}");
}
