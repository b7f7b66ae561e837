//! Enters a small tree as the private ROCm does.
//!
//! Only the running test can tell whether the machine allows that, and Rust's own harness cannot ignore a test then.

use libtest_mimic::{Arguments, Trial};

const NAME: &str = "a_command_runs_in_the_tree_and_keeps_its_folder_and_status";

fn main() {
    libtest_mimic::run(&Arguments::from_args(), vec![trial()]).exit();
}

#[cfg(not(target_os = "linux"))]
fn trial() -> Trial {
    support::trial(NAME, Some("the private ROCm needs Linux"), || ())
}

#[cfg(target_os = "linux")]
fn trial() -> Trial {
    use cargo_ggml_hip::private_rocm::namespace::{STAGE, enter_before_exec, probe};
    use cargo_ggml_hip::private_rocm::view::Step;
    use std::fs;
    use std::process::Command;

    let refusal = probe().err().map(|error| format!("no mount namespace here: {error}"));
    support::trial(NAME, refusal.as_deref(), || {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join(STAGE)).unwrap();
        fs::write(root.path().join("note"), "seen\n").unwrap();
        let mut steps = vec![Step::Folder("".into())];
        for source in fs::read_dir("/").unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
            steps.push(Step::Bind { at: source.file_name().unwrap().into(), source, read_only: false });
        }
        steps.push(Step::Bind { source: root.path().into(), at: "only-inside".into(), read_only: true });

        let mut command = Command::new("sh");
        enter_before_exec(&mut command, root.path(), Ok(steps));
        let script = "cat /only-inside/note; touch /only-inside/refused kept; exit 7";
        let output = command.args(["-c", script]).current_dir(root.path()).output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(7), &b"seen\n"[..]), "{output:?}");
        assert!(root.path().join("kept").exists() && !root.path().join("refused").exists());
        assert_eq!(fs::read_dir(root.path().join(STAGE)).unwrap().count(), 0);
    })
}
