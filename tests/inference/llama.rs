//! llama-cpp-2 generates with SmolLM2-135M-Instruct, on an export and with the plug-in.

use crate::project::{PLUG_IN, PREFIX, cargo, run};
use std::env;
use std::process::Command;
use support::assert_has;

/// ", I": what Hugging Face's transformers makes of the programs' prompt.
const REFERENCE: &str = "tokens [28, 339]\n";

#[derive(Clone, Copy, PartialEq)]
enum Device {
    Cpu,
    Gpu,
}

/// Runs a `cargo run`, with `variables` for the program alone.
fn check_generation(mut cargo: Command, variables: &[String], device: Device) -> String {
    let model = env::var_os("GGML_HIP_TEST_GGUF").expect("set GGML_HIP_TEST_GGUF to a GGUF of SmolLM2-135M-Instruct");
    let layers = env::var("GGML_HIP_TEST_GPU_LAYERS").unwrap_or("99".into());
    let mut runner = ["env", "-u", "HSA_OVERRIDE_GFX_VERSION"].map(String::from).to_vec();
    runner.extend_from_slice(variables);
    match device {
        Device::Cpu => runner.push("HIP_VISIBLE_DEVICES=-1".into()),
        Device::Gpu => {
            runner.extend(env::var("GGML_HIP_TEST_RUNNER").unwrap_or_default().split_whitespace().map(String::from))
        }
    }
    cargo.arg("--config").arg(format!("target.{}.runner = {runner:?}", xtask::HOST));
    let output = run(cargo.arg("--").arg(std::path::absolute(model).unwrap()).arg(layers));
    println!("{output}");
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

#[test]
#[ignore = "compiles llama.cpp, and needs a model"]
fn system_ggml_generates_on_the_cpu() {
    on_export(Device::Cpu);
}

#[test]
#[ignore = "compiles llama.cpp, and needs a model and a GPU"]
fn system_ggml_generates_on_a_gpu() {
    on_export(Device::Gpu);
}

#[test]
#[ignore = "compiles llama.cpp, and needs a model"]
fn the_plug_in_leaves_the_work_to_the_cpu() {
    with_plug_in(Device::Cpu);
}

#[test]
#[ignore = "compiles llama.cpp, and needs a model and a GPU"]
fn the_plug_in_generates_on_a_gpu() {
    with_plug_in(Device::Gpu);
}

#[test]
#[ignore = "compiles llama.cpp, and needs a model"]
fn system_ggml_and_the_feature_shared_use_one_ggml() {
    let mut cargo = cargo("run", "llama_and_ours", "llama-cpp-2/system-ggml,ggml-hip-sys/shared");
    cargo.env("CMAKE_PREFIX_PATH", &*PREFIX);
    assert_has(&check_generation(cargo, &[], Device::Cpu), "copies of ggml: 1\n");
}
