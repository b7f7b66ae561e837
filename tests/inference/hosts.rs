//! Apps that get their GPU from our crates. The same binary must be right on the GPU, and without one.

use crate::app::{self, App, Device, Origin, kept, skip_reason, source};
use crate::models::{ESRGAN, SMOL_LM, WHISPER_TINY};
use libtest_mimic::Trial;
use std::fs::File;
use std::process::Command;
use support::distribution::run;
use support::{assert_has, trial, trials};
use xtask::engine::env::Env;
use xtask::engine::files;
use xtask::engine::system::System;
use xtask::engine::tool::output_of;

const TRANSCRIBE: &str = "crates/ggml-hip-whisper/examples/transcribe.rs";
const WHISPER: &str = "whisper-rs = \"=0.16.0\"\nhound = \"3\"\n";
const OUR_WHISPER: &str = "ggml-hip-whisper = { OURS(ggml-hip-whisper) }\n";
const OUR_LLAMA: &str = "ggml-hip-llama = { OURS(ggml-hip-llama) }\n";

/// llama-cpp-2 under a name, with its `-sys` crate held to the same version.
pub fn llama(name: &str, version: &str) -> String {
    let rest = format!("version = \"={version}\", default-features = false }}\n");
    format!("{name} = {{ package = \"llama-cpp-2\", {rest}llama-cpp-sys-2 = {{ {rest}")
}

type Check = fn(&App, Device);

pub fn all() -> Vec<Trial> {
    let transcribe = |name, host: &str| App::new(name, TRANSCRIBE, &format!("{host}{OUR_WHISPER}"));
    let chat =
        |name| App::new(name, "crates/ggml-hip-llama/examples/chat.rs", &(llama("llama-cpp-2", "0.1.161") + OUR_LLAMA));
    let llama_4 = "llama = { package = \"llama-cpp-4\", version = \"=0.11.0\", default-features = false, features = [\"dynamic-link\"] }\n\
                   llama-cpp-sys-4 = { version = \"=0.11.0\", default-features = false }";
    let llama_4 = App::new("llama-4", "tests/inference/apps/llama_4.rs", llama_4)
        .with_cheap_host()
        .set("GGML_HIP_KERNELS", "lean,q5_0,q4_k");
    let older_llama =
        App::new("llama-older", "tests/inference/apps/llama.rs", &(llama("llama", "0.1.147") + OUR_LLAMA));
    let diffusion = App::new("diffusion", "tests/inference/apps/diffusion.rs", "diffusion-rs-sys = \"=0.1.20\"");
    let status = format!("{WHISPER}serde_json = \"1\"\n{}", with(OUR_WHISPER, "serde"));
    let status = App { origin: Origin::Git, ..App::new("whisper-status", "tests/inference/apps/status.rs", &status) };
    let apps: [(App, Check); _] = [
        (transcribe("whisper-packages", WHISPER), links_no_rocm),
        (App { origin: Origin::Git, ..transcribe("whisper-git", WHISPER) }, transcribes),
        (transcribe("whisper-older", &WHISPER.replace("0.16.0", "0.15.1")), transcribes),
        (status, shows_and_tests_its_own_ggml),
        (chat("llama-packages"), chats),
        (App { origin: Origin::Git, ..chat("llama-git") }, chats),
        (older_llama.with_cheap_host(), continues),
        (App { links: Some("llama"), target: "target-llama-4", ..llama_4 }, continues),
        (App { links: Some("stable-diffusion"), ..diffusion.with_cheap_host().set("GGML_CUDA_FA", "OFF") }, upscales),
        (speech_and_chat("speech-and-chat", &with(OUR_LLAMA, "whisper")), does_both),
    ];
    let mut all = Vec::new();
    for (app, check) in apps {
        for (device, suffix) in [(Device::Cpu, "without_a_gpu"), (Device::Gpu, "on_a_gpu")] {
            let app = app.clone();
            all.push(trial(format!("hosts::{}::{suffix}", app.name), skip_reason(device), move || check(&app, device)));
        }
    }
    let no_vulkan = System::real(&Env::of_process()).which("glslc").is_none().then_some("no glslc, for Vulkan");
    all.extend(trials![skip_reason(Device::Cpu); two_ggmls_do_not_link, without_a_backend_the_host_still_works]);
    all.extend(trials![skip_reason(Device::Gpu).or(no_vulkan); vulkan_is_the_fall_back]);
    all
}

fn with(dependency: &str, feature: &str) -> String {
    dependency.replace(" }", &format!(", features = [{feature:?}] }}"))
}

fn speech_and_chat(name: &str, ours: &str) -> App {
    App::new(
        name,
        "tests/inference/apps/speech_and_chat.rs",
        &format!("{WHISPER}whisper-rs-sys = \"0.15\"\n{}{ours}", llama("llama", "0.1.161")),
    )
}

/// Runs the app, and checks by these lines of the host's log that it used the GPU exactly if there is one.
fn output_on(device: Device, command: &mut Command, signs_of_gpu: &[&str]) -> String {
    let output = run(command);
    signs_of_gpu
        .iter()
        .for_each(|sign| assert_eq!(output.contains(sign), device == Device::Gpu, "{sign} in:\n{output}"));
    output
}

const WHISPER_ON_GPU: &[&str] = &["using ROCm0 backend", "ROCm0 total size"];
const LLAMA_ON_GPU: &[&str] = &["ROCm0 model buffer size", "ROCm0 KV buffer size", "ROCm0 compute buffer size"];
pub const SPOKEN: &str = "how are you today";

/// What `apps/tokens.rs` prints on the CPU: a full stop, two line breaks and "In".
const TOKENS: &str = "tokens [30, 198, 198, 788]\n";

fn transcribes(app: &App, device: Device) {
    let output = output_on(device, app.on(device).arg(&*WHISPER_TINY).arg(source("speech.wav")), WHISPER_ON_GPU);
    println!("{}", output.lines().next().unwrap());
    assert_has(&output.to_lowercase(), SPOKEN);
}

fn links_no_rocm(app: &App, device: Device) {
    transcribes(app, device);
    let libraries = run(Command::new("ldd").arg(app.program()));
    assert!(libraries.contains("libc.so") && !libraries.contains("libamdhip64"), "{libraries}");
}

/// The tool comes from the git URL too, so nothing of the checkout is used.
fn shows_and_tests_its_own_ggml(app: &App, device: Device) {
    let output = output_on(device, &mut app.on(device), &["1 GPU is usable", "\"usable\":true", "agrees with the CPU"]);
    ["of whisper-rs-sys 0.15.0, listed", "\"kernels\":\"whisper\"", "\"ggml\":\"0.9.5\""]
        .iter()
        .for_each(|part| assert_has(&output, part));

    let mut install = app::cargo(&kept(""), "target-tool");
    run(install
        .args(["install", "--debug", "--locked", "--git", &app::URL, "cargo-ggml-hip", "--root"])
        .arg(kept("tool")));
    let tool = |arguments: &[&str]| {
        let (mut cargo, path) = (app.cargo("ggml-hip"), std::env::var("PATH").unwrap());
        let runner = format!("CARGO_TARGET_{}_RUNNER", xtask::BUILD_MACHINE.to_uppercase().replace('-', "_"));
        cargo.env("PATH", format!("{}:{path}", kept("tool/bin").display())).env(runner, app::runner(device).join(" "));
        output_of(cargo.args(arguments)).unwrap_or_else(|error| error.to_string())
    };
    assert_eq!(tool(&["kernels", WHISPER_TINY.to_str().unwrap()]).lines().next(), Some("lean,mmf-dense"));
    assert_has(&tool(&["doctor"]), "ggml 0.9.5");
    assert_has(&tool(&["selftest", "--quick"]), if device == Device::Gpu { "\nPassed.\n" } else { "no GPU is usable" });
}

fn without_a_backend_the_host_still_works() {
    let app = App::new("whisper-none", TRANSCRIBE, &format!("{WHISPER}{OUR_WHISPER}")).set("GGML_HIP_ARCHS", "none");
    links_no_rocm(&app, Device::Cpu);
}

fn chats(app: &App, device: Device) {
    files::write(&kept("question.txt"), "What is the capital of France?\n").unwrap();
    let answer = |device| {
        let question = File::open(kept("question.txt")).unwrap();
        let output = output_on(device, app.on(device).arg(&*SMOL_LM).stdin(question), LLAMA_ON_GPU);
        output.lines().next().unwrap().to_string()
    };
    let on_cpu = answer(Device::Cpu);
    println!("{on_cpu}");
    assert_has(&on_cpu, "Paris");
    if device == Device::Gpu {
        assert_eq!(answer(device), on_cpu);
    }
}

fn continues(app: &App, device: Device) {
    assert_has(&output_on(device, app.on(device).arg(&*SMOL_LM), LLAMA_ON_GPU), TOKENS);
}

fn does_both(app: &App, device: Device) {
    let mut command = app.on(device);
    command.arg(&*WHISPER_TINY).arg(source("speech.wav")).arg(&*SMOL_LM);
    let output = output_on(device, &mut command, &[WHISPER_ON_GPU, LLAMA_ON_GPU].concat());
    [SPOKEN, TOKENS, "whisper's ggml is 0.26.0"].iter().for_each(|part| assert_has(&output.to_lowercase(), part));
}

fn upscales(app: &App, device: Device) {
    let pixels = |device| {
        let output = output_on(device, app.on(device).arg(&*ESRGAN), &["(VRAM)"]);
        let list = output.lines().find_map(|line| line.strip_prefix("pixels ")).unwrap();
        serde_json::from_str::<Vec<u8>>(list).unwrap()
    };
    let on_cpu = pixels(Device::Cpu);
    assert!(
        on_cpu.len() == 32 * 32 * 3 && on_cpu.iter().max().unwrap() - on_cpu.iter().min().unwrap() > 50,
        "{on_cpu:?}"
    );
    if device == Device::Gpu {
        assert!(pixels(device).iter().zip(&on_cpu).all(|(gpu, cpu)| gpu.abs_diff(*cpu) <= 2));
    }
}

fn two_ggmls_do_not_link() {
    for ours in [OUR_LLAMA, &format!("{OUR_LLAMA}{OUR_WHISPER}")] {
        for linker in ["lld", "bfd"] {
            let mut cargo = speech_and_chat("two-ggmls", ours).cargo("rustc");
            let error = output_of(cargo.args(["--", &format!("-Clink-arg=-fuse-ld={linker}")])).unwrap_err();
            assert_has(&error.to_string(), "turn-on-the-feature-whisper-of-ggml-hip-llama");
        }
    }
}

/// Any Vulkan device serves, also Mesa's software one.
fn vulkan_is_the_fall_back() {
    let host = WHISPER.replace("\"=0.16.0\"", "{ version = \"=0.16.0\", features = [\"vulkan\"] }");
    let app = App::new("vulkan", "tests/inference/apps/vulkan.rs", &format!("{host}{OUR_WHISPER}")).with_cheap_host();
    for (device, order, backend) in
        [(Device::Gpu, "hip", "ROCm0"), (Device::Gpu, "vulkan", "Vulkan0"), (Device::Cpu, "hip", "Vulkan0")]
    {
        let mut command = app.on(device);
        let output =
            run(command.arg(&*WHISPER_TINY).arg(source("speech.wav")).arg(order).env("GGML_VK_VISIBLE_DEVICES", "0"));
        assert_has(&output, &format!("using {backend} backend"));
        assert_eq!(
            output.matches("agrees with the CPU").count(),
            if device == Device::Gpu { 2 } else { 1 },
            "{output}"
        );
        assert_has(&output.to_lowercase(), SPOKEN);
    }
}
