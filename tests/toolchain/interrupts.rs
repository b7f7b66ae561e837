//! Stopping a real `cargo build`.

use crate::project::{Project, needs_package, run};
use libtest_mimic::Trial;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;
use support::trials;

pub fn all() -> Vec<Trial> {
    trials![needs_package(); ctrl_c_leaves_no_compiler_running, killing_cargo_alone_leaves_no_compiler_running]
}

fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        condition()
    })
}

/// Starts a build whose compilers hang and ignore Ctrl-C, and sends `signal` to Cargo or to its process group.
fn stop_with(signal: &str, to_group: bool) {
    let project = Project::on_package();
    let ids = project.dir.join("compilers");
    let launcher = format!("sh -c 'trap \"\" INT; echo $$ >>\"$0\"; exec sleep 600' {ids:?}");
    let mut cargo = project.cargo(&["build"]);
    cargo.env("GGML_HIP_LAUNCHER", launcher).env("GGML_HIP_CACHE", "off").stderr(Stdio::null()).process_group(0);
    // A shell starts a background job with Ctrl-C ignored, and Cargo would inherit that from this test.
    // SAFETY: between fork and exec, this calls only `signal`, which is async-signal-safe.
    unsafe {
        cargo.pre_exec(|| {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        })
    };
    let mut cargo = cargo.spawn().unwrap();
    let running = || {
        let is_running = |id: &&str| !std::fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default().is_empty();
        std::fs::read_to_string(&ids).unwrap_or_default().lines().filter(is_running).count()
    };
    assert!(eventually(|| running() > 0), "no compiler started");

    let whom = format!("{}{}", if to_group { "-" } else { "" }, cargo.id());
    run(Command::new("bash").args(["-c", "kill -s \"$0\" -- \"$1\"", signal, &whom]));
    assert!(!cargo.wait().unwrap().success());
    assert!(eventually(|| running() == 0), "a compiler is still running");
}

fn ctrl_c_leaves_no_compiler_running() {
    stop_with("INT", true);
}

fn killing_cargo_alone_leaves_no_compiler_running() {
    stop_with("KILL", false);
}
