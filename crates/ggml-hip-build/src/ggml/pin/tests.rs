use crate::fixtures::fake_machine::FakeMachine;
use crate::fixtures::{PINNED, assert_mentions, in_checkout};
use crate::ggml::tree::Tree;
use crate::util::files;
use std::fs;

/// A machine with a crate that has the checkout's pin, and no sources yet.
fn with_pin() -> FakeMachine {
    let machine = FakeMachine::new();
    machine.file("vendor/pin.toml", &fs::read_to_string(in_checkout("vendor/pin.toml")).unwrap());
    machine
}

#[test]
fn sources_that_differ_from_the_pin_are_refused() {
    let machine = with_pin();
    let dir = machine.path("vendor/ggml");
    let find = || Tree::pinned(machine.path("vendor"), &machine.config(&[("CARGO", "no-cargo")]));
    for (file, content) in
        [("src/ggml.c", Some("edited")), ("src/ggml-cuda/new.cu", Some("")), ("include/gguf.h", None)]
    {
        files::mirror(&PINNED.files, &dir).unwrap();
        assert_eq!(find().unwrap().dir, dir);
        match content {
            Some(content) => files::write(&dir.join(file), content).unwrap(),
            None => fs::remove_file(dir.join(file)).unwrap(),
        }
        assert_mentions(find().unwrap_err(), &["unchanged ggml 0.26.0", "cargo xtask vendor"]);
    }
}

#[test]
fn offline_and_without_sources_the_error_says_how_to_supply_them() {
    let machine = with_pin();
    let home = machine.path("empty-home");
    machine.script(
        "cargo",
        &format!("#!/bin/sh\nCARGO_HOME={home:?} CARGO_NET_OFFLINE=true exec {:?} \"$@\"", env!("CARGO")),
    );
    let find = |named: &str| {
        Tree::pinned(
            machine.path("vendor"),
            &machine.config(&[("CARGO", "$ROOT/cargo"), ("GGML_HIP_SOURCE_DIR", named)]),
        )
    };
    assert_mentions(find("").unwrap_err(), &["cannot fetch", "GGML_HIP_SOURCE_DIR", "llama-cpp-sys-2 0.1.161"]);
    assert!(!machine.path("vendor/ggml").exists());
    assert_mentions(find("/a\ncargo::rustc-link-lib=x").unwrap_err(), &["GGML_HIP_SOURCE_DIR", "absolute"]);

    files::mirror(&PINNED.files, &machine.path("unpacked/llama.cpp/ggml")).unwrap();
    for named in ["$ROOT/unpacked", "$ROOT/unpacked/llama.cpp", "$ROOT/unpacked/llama.cpp/ggml"] {
        assert!(find(named).unwrap().files == PINNED.files);
    }
}

#[test]
fn a_package_without_the_sources_is_refused() {
    let machine = with_pin();
    machine.file("Cargo.toml.orig", "");
    let find = || Tree::pinned(machine.path("vendor"), &machine.config(&[]));
    assert_mentions(find().unwrap_err(), &["made without ggml's sources", "cargo xtask package"]);
    files::mirror(&PINNED.files, &machine.path("vendor/ggml")).unwrap();
    assert!(find().unwrap().files == PINNED.files);
}
