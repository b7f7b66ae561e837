//! The backend, linked to the real host.

use ggml_hip_whisper::{ProblemKind, check, register};
use libtest_mimic::Arguments;
use std::ffi::CStr;
use std::process::{Command, Output};
use support::distribution::run;
use support::{assert_has, trials};
use whisper_rs_sys::{ggml_backend_reg_count, ggml_backend_reg_dev_count, ggml_backend_reg_get, ggml_backend_reg_name};

/// Makes this program an app that shows the report's problems and then, unless the value is `careful`, uses the host.
const AS_APP: &str = "RUN_AS_APP";

fn main() {
    if let Ok(manner) = std::env::var(AS_APP) {
        register().all_problems().for_each(|problem| println!("{}", problem.for_end_user()));
        return match manner.as_str() {
            "careful" => println!("{}", check()),
            // SAFETY: it has no preconditions. Its tables are made with the instructions of the host's level.
            _ => unsafe { whisper_rs_sys::ggml_cpu_init() },
        };
    }
    let mut all = trials![None; the_host_lists_the_backend_once_with_its_usable_gpus];
    let has_no_backend = has_problem(&as_app(Command::new(this_program()), "careful"), "cannot use an AMD GPU");
    let needs = has_no_backend.then_some("built without the HIP backend");
    let needs = needs.or((!cfg!(target_os = "linux")).then_some("it is written for Linux"));
    all.extend(trials![needs; the_host_uses_the_registry_that_has_a_lock]);
    let needs = needs.or(Command::new("qemu-x86_64").arg("--version").output().is_err().then_some("no qemu-x86_64"));
    // SAFETY: it has no preconditions.
    let needs = needs.or((unsafe { whisper_rs_sys::ggml_cpu_has_avx2() } == 0).then_some("the host needs no AVX2"));
    all.extend(trials![needs; an_old_cpu_is_told_what_it_lacks_and_never_dies_of_a_signal]);
    libtest_mimic::run(&Arguments::from_args(), all).exit();
}

fn this_program() -> std::path::PathBuf {
    std::env::current_exe().unwrap()
}

fn as_app(mut command: Command, manner: &str) -> Output {
    command.env(AS_APP, manner).env_remove("LD_PRELOAD").output().unwrap()
}

fn has_problem(output: &Output, words: &str) -> bool {
    String::from_utf8_lossy(&output.stdout).contains(words)
}

fn the_host_lists_the_backend_once_with_its_usable_gpus() {
    let threads = [(); 4].map(|()| std::thread::spawn(register));
    let [report, ..] = threads.map(|thread| thread.join().unwrap());
    // SAFETY: each index is below the count, and a name is a static C string.
    let device_counts = unsafe {
        let backends = (0..ggml_backend_reg_count()).map(|index| ggml_backend_reg_get(index));
        let ours = backends.filter(|backend| CStr::from_ptr(ggml_backend_reg_name(*backend)) == c"ROCm");
        Vec::from_iter(ours.map(|backend| ggml_backend_reg_dev_count(backend)))
    };
    let has = |kind| report.problems.iter().any(|problem| problem.kind == kind);
    assert!(!has(ProblemKind::WrongGgml), "{report:?}");
    assert_eq!(device_counts, Vec::from_iter((!has(ProblemKind::NoBackend)).then(|| report.usable().count())));
    assert_eq!(report.build.tree.as_deref(), Some("whisper-rs-sys 0.15.0"));
    let checked = check();
    assert!(
        checked.gpus.len() == report.usable().count() && checked.gpus.iter().all(|gpu| gpu.fault.is_none()),
        "{checked}"
    );

    // No such model exists, but the call links all of whisper.cpp.
    assert!(whisper_rs::WhisperContext::new_with_params("", Default::default()).is_err());
    assert!(whisper_rs::WhisperContextParameters::default().use_gpu);
}

/// Only the copy of the registry that has a lock has symbols with this prefix.
fn the_host_uses_the_registry_that_has_a_lock() {
    let symbols = run(Command::new("nm").arg(this_program()));
    assert_has(&symbols, " unlocked_ggml_backend_dev_count\n");
    assert_has(&symbols, " W ggml_backend_dev_count\n");
}

fn an_old_cpu_is_told_what_it_lacks_and_never_dies_of_a_signal() {
    let on = |cpu, manner| {
        let mut qemu = Command::new("qemu-x86_64");
        qemu.args(["-cpu", cpu]).arg(this_program());
        as_app(qemu, manner)
    };
    let careful = on("IvyBridge", "careful");
    assert!(careful.status.success(), "{careful:?}");
    assert!(has_problem(&careful, "cannot run on this processor") && has_problem(&careful, "FMA, AVX2"), "{careful:?}");

    let careless = on("Nehalem", "careless");
    assert_eq!(careless.status.code(), Some(1), "{careless:?}");
    assert_has(&String::from_utf8_lossy(&careless.stderr), "AVX, FMA, F16C, AVX2");
}
