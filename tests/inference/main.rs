//! Apps on the real inference crates. They take over an hour from cold, so only `cargo xtask test --hosts` runs them.

mod app;
mod hosts;
mod models;
mod on_exports;
mod project;
mod second_ggml;

use libtest_mimic::Arguments;

fn main() {
    let trials = [hosts::all(), on_exports::all(), second_ggml::all()];
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit();
}
