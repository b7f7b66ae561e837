//! Builds for `x86_64-pc-windows-msvc`, and runs the programs under Wine. They download 137 MB and take minutes, so
//! only `cargo xtask test --windows` runs them. They share one Wine, and must run one at a time.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod apps;
mod dlls;
mod fakes;
mod kit;
mod loader;
mod wine;

// The tests on hosts know how to make their models.
#[allow(dead_code)]
#[path = "../inference/app.rs"]
mod app;
#[allow(dead_code)]
#[path = "../inference/hosts.rs"]
mod hosts;
#[allow(dead_code)]
#[path = "../inference/models/mod.rs"]
mod models;
