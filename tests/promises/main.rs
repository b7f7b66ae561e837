//! Holds the crate to what the release a570b7f offered its users: whatever that had must still be there.
//!
//! The lists in this folder were taken from that release. `bindings` and `library` are checked by the compiler, so
//! a loss there stops this test from building. The lists that need a program or a fixture are checked where that is:
//! `json-keys.txt` by `tests/backend` and `tests/runtime`, xtask's part of `commands.txt` by `xtask/tests`, `cache`
//! by the engine's tests, and `cargo-lines.txt` and `isa-header.txt` by `tests/toolchain`.

/// Compiles only if each constant exists and has this type.
macro_rules! constants {
    ($($name:path: $kind:ty;)*) => { $(const _: $kind = $name;)* };
}

/// Compiles only if each type has the traits in brackets, and these public fields.
macro_rules! structs {
    ([$($traits:tt)*] $($name:ident { $($field:ident: $kind:ty),* $(,)? })*) => {
        const _: () = {
            const fn has_traits<T: $($traits)*>() {}
            $(
                has_traits::<$name>();
                $(let _: fn($name) -> $kind = |value| value.$field;)*
            )*
        };
    };
}

mod bindings;
mod library;

use libtest_mimic::Arguments;
use serde_json::{Value, json};
use std::process::Command;
use support::{promises, trials};

fn main() {
    let no_program = (!cfg!(feature = "cli")).then_some("the feature `cli` is off");
    let trials = [
        library::all(),
        trials![None; every_feature_is_still_there, the_doctor_still_names_the_keys_of_its_search],
        trials![no_program; every_command_and_flag_is_still_there],
    ];
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit();
}

fn every_feature_is_still_there() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).current_dir(env!("CARGO_MANIFEST_DIR"));
    let metadata: Value = serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let features = &packages.find(|package| package["name"] == env!("CARGO_PKG_NAME")).unwrap()["features"];
    promises::assert_kept(include_str!("features.txt").lines(), |name| features.get(name).is_some());
    assert_eq!(features["default"], json!(["rocblas"]));
}

/// Only a build with `runtime-loading` ever prints them, so in any other the source is all that can be checked.
fn the_doctor_still_names_the_keys_of_its_search() {
    let source = include_str!("../../src/bin/ggml-hip/doctor/json.rs");
    let is_named = |key: &str| source.contains(&format!("{:?}: attempt.", key.trim_start_matches(".search[].")));
    promises::assert_kept(promises::json_keys("doctor-search"), is_named);
}

fn every_command_and_flag_is_still_there() {
    let program = option_env!("CARGO_BIN_EXE_ggml-hip").map(std::path::Path::new);
    promises::assert_commands("ggml-hip", program.expect("the feature `cli` is on"));
}
