//! Holds the loader's list of functions to the sources. A build sees only the calls that its own settings leave in.

use crate::trials;
use libtest_mimic::Trial;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use xtask::engine::files;

const KERNELS: &str = "vendor/ggml/src/ggml-cuda";

pub fn all() -> Vec<Trial> {
    trials![(!xtask::checkout().join(KERNELS).is_dir()).then_some("run `cargo xtask vendor` first");
        the_loader_forwards_exactly_what_is_called,
    ]
}

fn read(file: &str) -> String {
    fs::read_to_string(xtask::checkout().join(file)).unwrap()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty())
}

/// Each macro's name, and the first word of what it becomes.
fn renames(header: &str) -> BTreeMap<String, String> {
    let rename = |line: &str| {
        let definition = line.strip_prefix("#define ")?;
        let name = words(definition).next()?;
        let rest = &definition[name.len()..];
        let body = if rest.starts_with('(') { rest.split_once(')')?.1 } else { rest };
        Some((name.into(), words(body).next()?.into()))
    };
    read(header).lines().filter_map(rename).collect()
}

/// Every word that stands before a bracket, outside comments.
fn calls_in(folder: &str, pattern: &str) -> BTreeSet<String> {
    let mut calls = BTreeSet::new();
    for file in files::names(&xtask::checkout().join(folder), pattern) {
        for line in read(&format!("{folder}/{file}")).lines() {
            let code = line.split("//").next().unwrap();
            let before_brackets = code.split_inclusive('(').filter(|part| part.ends_with('('));
            calls.extend(before_brackets.filter_map(|part| words(part).last()).map(String::from));
        }
    }
    calls
}

fn is_rocm(name: &str) -> bool {
    let has_prefix = |prefix| name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase));
    ["hip", "nccl"].into_iter().any(has_prefix) && !name.ends_with("_t")
}

fn the_loader_forwards_exactly_what_is_called() {
    let to_hip = renames(&format!("{KERNELS}/vendors/hip.h"));
    let to_ours = renames("crates/ggml-hip-build/native/shim/hipblas/hipblas.h");
    // A CUDA call that has no HIP name is in code that HIP builds leave out.
    let by_ggml = calls_in(KERNELS, "**/*.cu*").into_iter().map(|name| to_hip.get(&name).cloned().unwrap_or(name));
    let mut called: BTreeSet<_> = by_ggml.filter(|name| !to_ours.contains_key(name)).collect();
    for folder in ["blas", "runtime", "shim", "trees"] {
        called.extend(calls_in(&format!("crates/ggml-hip-build/native/{folder}"), "**/*.*"));
    }
    called.retain(|name| is_rocm(name));
    // clang writes these for each launch.
    called.extend(["__hipPushCallConfiguration", "__hipPopCallConfiguration", "hipLaunchKernel"].map(String::from));

    let list = read("crates/ggml-hip-build/native/loader/functions.h");
    let entries = list.lines().filter_map(|line| words(line.trim().strip_prefix("X(")?).next());
    let forwarded: BTreeSet<_> = entries.map(String::from).collect();
    let missing: Vec<_> = called.difference(&forwarded).collect();
    let needless: Vec<_> = forwarded.difference(&called).collect();
    assert!(missing.is_empty() && needless.is_empty(), "functions.h lacks {missing:?}, and need not have {needless:?}");
}
