//! The crate as it is linked into this program and into `ggml-hip`: its symbols, its device code and its results.

mod bench;
mod binary;
mod check;
mod examples;
mod gpu;
mod json_keys;
mod program;
mod selftest;

use libtest_mimic::Arguments;

fn main() {
    if std::env::var_os(check::AS_APP).is_some() {
        return check::as_app();
    }
    let trials =
        [binary::all(), selftest::all(), bench::all(), gpu::all(), check::all(), examples::all(), json_keys::all()];
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit();
}
