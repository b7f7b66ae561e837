//! How the backend joins a host's ggml. No machine here has one GPU under both HIP and Vulkan, so both are fakes.

use crate::prefix::{Prefix, c_source};
use crate::project::run;
use crate::scratch_build::needs_backend_and;
use libtest_mimic::Trial;
use std::process::Command;
use support::{assert_has, trials};
use xtask::engine::files;

pub fn all() -> Vec<Trial> {
    trials![needs_backend_and(&["c++"]); each_gpu_has_one_backend_and_another_ggml_has_none]
}

/// What the program prints for each order, when it is compiled as if for this ggml.
fn outputs<const N: usize>(host: &Prefix, version: &str, flags: &[&str], orders: [&str; N]) -> [String; N] {
    let (dir, native) = (host.scratch.path(), xtask::checkout().join("crates/ggml-hip-build/native"));
    files::write(&dir.join("ggml-version.h"), format!("#define GGML_VERSION {version:?}\n")).unwrap();
    let mut compiler = Command::new("c++");
    compiler.args([c_source("two_backends.cpp"), native.join("host/register.cpp")]).args(flags).current_dir(dir);
    for include in
        [dir, &native, &host.dir.join("include"), &xtask::pinned_tree().unwrap().include_dir().join("../src")]
    {
        compiler.arg("-I").arg(include);
    }
    compiler.args(["-std=c++17", "-pthread", "-Dggml_backend_cuda_reg=fake_hip", "-DGGML_HIP_HOST_HAS_MODULES=false"]);
    run(compiler.arg("-L").arg(host.dir.join("lib")).args(["-lggml", "-lggml-base"]));
    orders.map(|order| run(Command::new(dir.join("a.out")).arg(order).env("LD_LIBRARY_PATH", host.dir.join("lib"))))
}

fn each_gpu_has_one_backend_and_another_ggml_has_none() {
    let host = Prefix::export("libraries", &[("GGML_HIP_ARCHS", "none")]);
    assert_eq!(
        outputs(&host, "0.26.1", &[], ["alone", "hip", "vulkan"]),
        [
            "CPU hip-780m hip-7900 hip-only | verdicts 1 0 0 0\n",
            "CPU hip-780m hip-7900 hip-only vk-nvidia vk-without-code | verdicts 1 0 0 0\n",
            "CPU vk-nvidia vk-780m vk-without-code vk-without-id hip-only | verdicts 1 7 7 0\n",
        ]
    );
    let refusal = "CPU | verdicts | problem 11: the HIP backend";
    let [version] = outputs(&host, "0.9.5", &[], ["alone"]);
    assert_has(&version, &format!("{refusal} is for ggml 0.9.5, but the program has ggml 0.26.0\n"));
    let [name] = outputs(&host, "0.26.0", &["-DGGML_MAX_NAME=128"], ["alone"]);
    assert_has(&name, &format!("{refusal} has GGML_MAX_NAME=128"));
}
