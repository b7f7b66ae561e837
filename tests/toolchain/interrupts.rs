//! Stopping a real `cargo build`.

use crate::project::{Project, needs_package, run};
use libtest_mimic::Trial;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use support::trials;
use xtask::engine::files;

pub fn all() -> Vec<Trial> {
    trials![
        needs_package();
        ctrl_c_leaves_no_compiler_running,
        killing_cargo_alone_leaves_no_compiler_running,
        killing_the_script_leaves_no_compiler_running,
        ctrl_z_pauses_the_compilers,
        a_script_waits_for_the_one_before_it,
    ]
}

fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        condition()
    })
}

/// A build whose compilers hang and ignore Ctrl-C.
struct HangingBuild {
    cargo: Child,
    project: Project,
}

impl HangingBuild {
    fn start() -> HangingBuild {
        let project = Project::on_package();
        // The cache's questions name no output, and are answered.
        let script =
            "case $* in *.partial*) trap \"\" INT; sleep 600 & echo $! $PPID >>\"$0\"; wait ;; *) exec \"$@\" ;; esac";
        let launcher = format!("sh -c '{script}' {:?}", project.dir.join("compilers"));
        let mut cargo = project.cargo(&["build"]);
        cargo.env("GGML_HIP_LAUNCHER", launcher).env("GGML_HIP_CACHE", "off").stderr(Stdio::null()).process_group(0);
        // A shell starts a background job with these ignored, and Cargo would inherit that from this test.
        // SAFETY: between fork and exec, this calls only `signal`, which is async-signal-safe.
        unsafe {
            cargo.pre_exec(|| {
                [libc::SIGINT, libc::SIGTSTP].iter().for_each(|signal| _ = libc::signal(*signal, libc::SIG_DFL));
                Ok(())
            })
        };
        let build = HangingBuild { cargo: cargo.spawn().unwrap(), project };
        assert!(eventually(|| !build.compiler_states().is_empty()), "no compiler started");
        build
    }

    /// The id of each compiler, and of the script that started it.
    fn ids(&self) -> Vec<(String, String)> {
        let text = fs::read_to_string(self.project.dir.join("compilers")).unwrap_or_default();
        text.lines().filter_map(|line| line.split_once(' ')).map(|(own, script)| (own.into(), script.into())).collect()
    }

    /// The kernel's letter for each compiler that has not ended.
    fn compiler_states(&self) -> String {
        let state = |id| fs::read_to_string(format!("/proc/{id}/stat")).ok()?.rsplit_once(") ")?.1.chars().next();
        self.ids().into_iter().filter_map(|(id, _)| state(id)).filter(|state| *state != 'Z').collect()
    }

    fn group(&self) -> String {
        format!("-{}", self.cargo.id())
    }

    fn stop_with(mut self, signal: &str, whom: impl Fn(&HangingBuild) -> String) {
        send(signal, &whom(&self));
        assert!(!self.cargo.wait().unwrap().success());
        assert!(eventually(|| self.compiler_states().is_empty()), "a compiler is still running");
    }
}

fn send(signal: &str, whom: &str) {
    run(Command::new("bash").args(["-c", "kill -s \"$0\" -- \"$1\"", signal, whom]));
}

fn ctrl_c_leaves_no_compiler_running() {
    HangingBuild::start().stop_with("INT", HangingBuild::group);
}

fn killing_cargo_alone_leaves_no_compiler_running() {
    HangingBuild::start().stop_with("TERM", |build| build.cargo.id().to_string());
}

fn killing_the_script_leaves_no_compiler_running() {
    HangingBuild::start().stop_with("KILL", |build| build.ids()[0].1.clone());
}

fn ctrl_z_pauses_the_compilers() {
    let build = HangingBuild::start();
    send("TSTP", &build.group());
    assert!(eventually(|| build.compiler_states().starts_with('T')), "they run on");
    send("CONT", &build.group());
    assert!(eventually(|| build.compiler_states().starts_with('S')), "they stay paused");
    build.stop_with("KILL", HangingBuild::group);
}

fn a_script_waits_for_the_one_before_it() {
    let mut build = HangingBuild::start();
    // Paused, it cannot notice that its Cargo is gone. In a group that has lost its parent, it would be hung up on.
    let script = build.ids()[0].1.clone();
    let mut anchor = Command::new("sleep").arg("600").process_group(build.cargo.id() as i32).spawn().unwrap();
    send("STOP", &script);
    build.cargo.kill().unwrap();
    build.cargo.wait().unwrap();

    let mut next = build.project.cargo(&["build"]).stderr(Stdio::null()).spawn().unwrap();
    let lock = files::matching(&build.project.built("build"), "*/out/script.lock");
    let is_awaited = |line: &str| {
        line.contains("->") && lock.iter().any(|file| line.contains(&format!(":{} ", file.metadata().unwrap().ino())))
    };
    let has_waited = eventually(|| fs::read_to_string("/proc/locks").unwrap().lines().any(is_awaited));
    send("CONT", &script);
    anchor.kill().and_then(|()| anchor.wait()).unwrap();
    assert!(next.wait().unwrap().success() && has_waited);
}
