//! What `ggml-hip selftest` learns through `verdicts.h`, from the linked backend and from a module.

use crate::compile::compile;
use crate::machine::{Machine, built, foreign, needs_rocblas};
use crate::{assert_has, trials};
use ggml_hip_sys::{GGML_VERSION, RUNTIME_LOADING, SHARED};
use libtest_mimic::Trial;
use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

pub fn all() -> Vec<Trial> {
    let needs_program = (!cfg!(feature = "cli")).then_some("the feature `cli` is off").or(needs_rocblas());
    let mut all = trials![needs_program; the_linked_backend_reports_its_findings];
    // Only then can the module be linked without ROCm's libraries.
    if RUNTIME_LOADING {
        let needs_archives = SHARED.then_some("it links the static archives");
        all.extend(trials![needs_program.or(needs_archives); a_module_reports_its_findings]);
    }
    all
}

/// The fake runtime runs no kernels, so the one case fails, which does not matter here.
fn selftest(machine: &Machine, backend: &[&str]) -> Value {
    machine.ggml_hip("selftest", &[&["--quick", "--json", "unary/neg/f32"], backend].concat()).json()
}

fn assert_findings_arrive(backend: &[&str]) {
    let machine = Machine::new(&[foreign(), built()]).with_rocblas();
    let found = selftest(&machine, backend);
    assert_eq!(found["devices"][0]["blas"], "rocblas", "{found:#}");
    assert_has(&found["problems"].to_string(), &format!("GPU 0 is left out: it is a {}", foreign()));
    assert_eq!(selftest(&machine.set("GGML_HIP_BLAS", "builtin"), backend)["devices"][0]["blas"], "builtin");

    // ggml's log never holds this one.
    let found = selftest(&Machine::with_unlisted_gpu().without("dev/kfd"), backend);
    assert_has(&found["problems"].to_string(), "/dev/kfd is missing");
}

fn the_linked_backend_reports_its_findings() {
    assert_findings_arrive(&[]);
}

fn a_module_reports_its_findings() {
    assert_findings_arrive(&["--backend", backend_module().to_str().unwrap()]);
}

/// The crate's archives with the entry point of an exported plug-in, which is all that it exports.
fn backend_module() -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("backend-module");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("ggml-version.h"), format!("#define GGML_VERSION {GGML_VERSION:?}\n")).unwrap();
    fs::write(folder.join("exports"), "{ global: ggml_backend_init; local: *; };\n").unwrap();
    let [entry, exports] = ["entry.o", "exports"].map(|name| folder.join(name).display().to_string());
    let mut cc = Command::new("cc");
    cc.args(["-c", "-fPIC", "crates/ggml-hip-build/native/plugin/entry.c", "-o", &entry]);
    cc.args(["-Ivendor/ggml/include", "-Ivendor/ggml/src", "-I"]).arg(&folder);
    assert!(cc.status().unwrap().success());

    let [hip, base] = ["hip", "base"].map(|name| format!("{}/lib/libggml-{name}.a", env!("OUT_DIR")));
    compile("backend", &[&entry, &hip, &base], &["-shared".into(), format!("-Wl,-z,defs,--version-script,{exports}")])
}
