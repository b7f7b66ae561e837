//! Follows the manual's advice for an app that takes whisper-rs from a git fork.

use std::process::Command;
use support::distribution::{self, run};
use xtask::engine::files;
use xtask::engine::tool::output_of;

#[test]
fn the_manual_has_cargos_message_for_a_fork_and_the_lines_that_cure_it() {
    let scratch = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| files::write(&scratch.path().join(name), text).unwrap();
    let package = |name: &str, version: &str| format!("[package]\nname = '{name}'\nversion = '{version}'\n");
    let on_sys = "[features]\n_gpu = []\n[dependencies]\nwhisper-rs-sys = { path = 'sys', version = '0.15' }\n";
    write("fork/Cargo.toml", &(package("whisper-rs", "0.16.0") + on_sys));
    write("fork/sys/Cargo.toml", &(package("whisper-rs-sys", "0.15.0") + "links = 'whisper'\n"));
    for name in ["fork/src/lib.rs", "fork/sys/src/lib.rs", "fork/sys/build.rs", "app/src/lib.rs"] {
        write(name, "");
    }
    let url = distribution::commit_all(&scratch.path().join("fork"));

    let ours = xtask::checkout().join("crates/ggml-hip-whisper");
    let dependencies = format!("[dependencies]\nwhisper-rs.git = {url:?}\nggml-hip-whisper.path = {ours:?}\n");
    let resolve = |patch: &str| {
        write("app/Cargo.toml", &format!("{}[workspace]\n{dependencies}{patch}", package("app", "0.1.0")));
        let mut cargo = Command::new(env!("CARGO"));
        cargo.arg("generate-lockfile").current_dir(scratch.path().join("app"));
        cargo
    };
    let manual = std::fs::read_to_string(xtask::checkout().join("docs/hosts.md")).unwrap();
    let message = "links to the native library `whisper`, but it conflicts with a previous package";
    support::assert_has(&output_of(&mut resolve("")).unwrap_err().to_string(), message);
    support::assert_has(&manual, message);

    let patch = &manual[manual.find("[patch.crates-io]").expect("the manual has the lines")..];
    run(&mut resolve(&patch.split_once("```").unwrap().0.replace("https://example.com/you/whisper-rs", &url)));
    let lock = std::fs::read_to_string(scratch.path().join("app/Cargo.lock")).unwrap();
    assert_eq!([lock.matches("name = \"whisper-rs").count(), lock.matches("source = \"git+").count()], [2, 2]);
}
