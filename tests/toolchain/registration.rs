//! How the backend joins a host's ggml. No machine here has one GPU under both HIP and Vulkan, so both are fakes.

use crate::prefix::{Prefix, c_source};
use crate::project::run;
use crate::scratch_build::needs_backend_and;
use libtest_mimic::Trial;
use std::path::PathBuf;
use std::process::Command;
use support::{assert_has, trials};
use xtask::engine::files;

pub fn all() -> Vec<Trial> {
    trials![needs_backend_and(&["c++"]);
        each_gpu_has_one_backend_and_another_ggml_has_none,
        no_module_comes_from_the_working_directory,
    ]
}

/// `two_backends.cpp`, compiled as if for this ggml.
fn program(host: &Prefix, version: &str, flags: &[&str]) -> PathBuf {
    let (dir, native) = (host.scratch.path(), xtask::checkout().join("crates/ggml-hip-build/native"));
    files::write(&dir.join("ggml-version.h"), format!("#define GGML_VERSION {version:?}\n")).unwrap();
    let mut compiler = Command::new("c++");
    compiler.args([c_source("two_backends.cpp"), native.join("host/register.cpp"), native.join("host/registry.cpp")]);
    for include in
        [dir, &native, &host.dir.join("include"), &xtask::pinned_tree().unwrap().include_dir().join("../src")]
    {
        compiler.arg("-I").arg(include);
    }
    compiler.args(["-std=c++17", "-pthread", "-Dggml_backend_cuda_reg=fake_hip"]);
    // Without NDEBUG, ggml logs each device that it registers.
    compiler.arg("-DNDEBUG").args(flags).args(["-Xlinker", "-rpath", "-Xlinker"]).arg(host.dir.join("lib"));
    run(compiler.arg("-L").arg(host.dir.join("lib")).args(["-lggml-base", "-ldl"]).current_dir(dir));
    dir.join("a.out")
}

fn each_gpu_has_one_backend_and_another_ggml_has_none() {
    let host = Prefix::export("libraries", &[("GGML_HIP_ARCHS", "none")]);
    let shared = ["-DGGML_HIP_HOST_HAS_MODULES=false", "-DGGML_HIP_HOST_IS_SHARED=true", "-lggml"];
    let output = |program: &PathBuf, order| run(Command::new(program).arg(order).env_remove("LD_LIBRARY_PATH"));
    let fitting = program(&host, "0.26.1", &shared);
    assert_eq!(
        ["alone", "hip", "vulkan"].map(|order| output(&fitting, order)),
        [
            "CPU hip-780m hip-7900 hip-only | verdicts 1 0 0 0\n",
            "CPU hip-780m hip-7900 hip-only vk-nvidia vk-without-code | verdicts 1 0 0 0\n",
            "CPU vk-nvidia vk-780m vk-without-code vk-without-id hip-only | verdicts 1 7 7 0\n",
        ]
    );
    let refusal = "the check does not get every GPU: CPU | verdicts | problem 11: the HIP backend";
    let version = output(&program(&host, "0.9.5", &shared), "alone");
    assert_has(&version, &format!("{refusal} is for ggml 0.9.5, but the program has ggml 0.26.0\n"));
    let name = output(&program(&host, "0.26.0", &[&shared[..], &["-DGGML_MAX_NAME=128"]].concat()), "alone");
    assert_has(&name, &format!("{refusal} has GGML_MAX_NAME=128"));
}

/// This registry is the one that is compiled with ours, and starts empty.
fn no_module_comes_from_the_working_directory() {
    let host = Prefix::export("libraries", &[("GGML_HIP_ARCHS", "none")]);
    let loading = xtask::pinned_tree().unwrap().include_dir().join("../src/ggml-backend-dl.cpp");
    let flags = ["-DGGML_HIP_HOST_HAS_MODULES=true", "-DGGML_HIP_HOST_IS_SHARED=false", loading.to_str().unwrap()];
    let (program, work) = (program(&host, "0.26.0", &flags), tempfile::tempdir().unwrap());
    for (folder, name) in [(host.scratch.path(), "cpu"), (work.path(), "vulkan")] {
        let code =
            format!("int puts(const char *); __attribute__((constructor)) void run() {{ puts(\"ran {name}\"); }}");
        files::write(&folder.join("module.c"), code).unwrap();
        let module = format!("libggml-{name}.so");
        run(Command::new("cc").args(["-shared", "-fPIC", "module.c", "-o", &module]).current_dir(folder));
    }
    let output = run(Command::new(program).arg("alone").current_dir(&work).env_remove("LD_LIBRARY_PATH"));
    assert_eq!(output, "ran cpu\nhip-780m hip-7900 hip-only | verdicts 1 0 0 0\n");
}
