//! The crate as it is linked into this program and into `ggml-hip`: its symbols, its device code and its results.

mod bench;
mod binary;
mod examples;
mod gpu;
mod json_keys;
mod kernels;
mod program;
mod selftest;

use libtest_mimic::Arguments;

fn main() {
    let trials =
        [binary::all(), selftest::all(), bench::all(), gpu::all(), kernels::all(), examples::all(), json_keys::all()];
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit();
}
