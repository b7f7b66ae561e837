//! llama-cpp-2 generates with SmolLM2-135M-Instruct, on an export and with the plug-in.

use crate::app::{self, Device, skip_reason};
use crate::models::SMOL_LM_BF16;
use crate::project::{PLUG_IN, PREFIX, cargo};
use libtest_mimic::Trial;
use std::process::Command;
use support::distribution::run;
use support::{assert_has, trials};

/// ", I": what Hugging Face's transformers makes of the programs' prompt.
const REFERENCE: &str = "tokens [28, 339]\n";

pub fn all() -> Vec<Trial> {
    let on_cpu = trials![
        skip_reason(Device::Cpu);
        system_ggml_generates_on_the_cpu,
        the_plug_in_leaves_the_work_to_the_cpu,
        system_ggml_and_the_feature_shared_use_one_ggml,
    ];
    let on_gpu = trials![skip_reason(Device::Gpu); system_ggml_generates_on_a_gpu, the_plug_in_generates_on_a_gpu];
    on_cpu.into_iter().chain(on_gpu).collect()
}

/// Runs a `cargo run`, with `variables` for the program alone.
fn check_generation(mut cargo: Command, variables: &[String], device: Device) -> String {
    let mut runner = app::runner(device);
    runner.extend(["env".into()].iter().chain(variables).cloned());
    cargo.arg("--config").arg(format!("target.{}.runner = {runner:?}", xtask::BUILD_MACHINE));
    let output = run(cargo.arg("--").arg(&*SMOL_LM_BF16).arg("99"));
    assert_has(&output, REFERENCE);
    for sign_of_gpu in
        ["device ROCm0 (", "ROCm0 model buffer size", "ROCm0 KV buffer size", "ROCm0 compute buffer size"]
    {
        assert_eq!(output.contains(sign_of_gpu), device == Device::Gpu, "{sign_of_gpu}");
    }
    output
}

fn on_export(device: Device) {
    let mut cargo = cargo("run", "system_ggml", "llama-cpp-2/system-ggml");
    cargo.env("CMAKE_PREFIX_PATH", &*PREFIX).env("LD_LIBRARY_PATH", PREFIX.join("lib"));
    check_generation(cargo, &[], device);
}

fn with_plug_in(device: Device) {
    let cargo = cargo("run", "dynamic_backends", "llama-cpp-2/dynamic-backends");
    let output = check_generation(cargo, &[format!("GGML_BACKEND_PATH={}", PLUG_IN.display())], device);
    assert_has(&output, &format!("loaded ROCm backend from {}", PLUG_IN.display()));
}

fn system_ggml_generates_on_the_cpu() {
    on_export(Device::Cpu);
}

fn system_ggml_generates_on_a_gpu() {
    on_export(Device::Gpu);
}

fn the_plug_in_leaves_the_work_to_the_cpu() {
    with_plug_in(Device::Cpu);
}

fn the_plug_in_generates_on_a_gpu() {
    with_plug_in(Device::Gpu);
}

fn system_ggml_and_the_feature_shared_use_one_ggml() {
    let mut cargo = cargo("run", "llama_and_ours", "llama-cpp-2/system-ggml,ggml-hip-sys/shared");
    cargo.env("CMAKE_PREFIX_PATH", &*PREFIX);
    assert_has(&check_generation(cargo, &[], Device::Cpu), "copies of ggml: 1\n");
}
