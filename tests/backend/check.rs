//! `devices::check`, on a pretend GPU that misbehaves, and on this machine's own.

use crate::program::{fault, needs_pretend_gpu, pretend_module};
use ggml_hip_sys::*;
use libtest_mimic::Trial;
use std::process::Command;
use support::distribution::run;
use support::{assert_has, trials};

/// Makes this program an app that prints its check.
pub const AS_APP: &str = "RUN_AS_APP";

pub fn as_app() {
    let module = std::ffi::CString::new(std::env::var(AS_APP).unwrap()).unwrap();
    // SAFETY: the path is a C string, and names the tests' own module.
    assert!(!unsafe { ggml_backend_load(module.as_ptr()) }.is_null());
    let check = devices::check();
    println!("\n{check}\nagrees: {}, best: {:?}", check.agrees(), check.best().map(|gpu| &gpu.name));
}

pub fn all() -> Vec<Trial> {
    let needs_module = needs_pretend_gpu().or(SHARED.then_some("the module's names clash with the shared backend's"));
    let mut all = trials![needs_module; a_sound_gpu_agrees, a_broken_kernel_is_named, no_gpu_does_not_agree];
    let no_gpu = devices::report().usable().next().is_none().then_some("no usable GPU");
    all.extend(trials![no_gpu; this_machines_gpus_agree]);
    all
}

fn checked(variables: &[(&str, &str)]) -> String {
    let mut app = Command::new(std::env::current_exe().unwrap());
    app.env(AS_APP, pretend_module()).env("HIP_VISIBLE_DEVICES", "-1").env("CUDA_VISIBLE_DEVICES", "-1");
    run(app.envs(variables.iter().copied()))
}

fn a_sound_gpu_agrees() {
    let output = checked(&[]);
    ["agrees with the CPU, at ", "agrees: true, best: Some(\"Pretend0\")"]
        .iter()
        .for_each(|it| assert_has(&output, it));
}

/// The faults strike the second GPU, in graphs that end in that operation.
fn a_broken_kernel_is_named() {
    for (name, operation, account) in [
        ("zeros", "MUL_MAT", "failed: attention: "),
        ("nan", "NORM", "failed: a convolution: 1 of 6400 elements differ"),
        ("unwritten", "ADD", "failed: norms and gates: 1 of 9472 elements differ"),
        ("error", "ADD", "failed: norms and gates: ggml returned the status -1"),
        ("unsupported", "MUL_MAT", "failed: it does not offer the timed products"),
    ] {
        let output = checked(&[&fault(name, operation)[..], &[("PRETEND_GPUS", "2")]].concat());
        [account, "agrees: false, best: Some(\"Pretend0\")"].iter().for_each(|part| assert_has(&output, part));
    }
}

fn no_gpu_does_not_agree() {
    assert_has(&checked(&[("PRETEND_GPUS", "0")]), "There is no GPU to check.\nagrees: false, best: None");
}

fn this_machines_gpus_agree() {
    let check = devices::check();
    assert!(check.agrees() && check.gpus.len() == devices::report().usable().count(), "{check}");
}
