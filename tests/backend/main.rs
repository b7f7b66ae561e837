//! The crate as it is linked into this program: its symbols, its device code and, on a GPU, its results.

#[path = "../support/mod.rs"]
mod support;

mod binary;
mod graph;
mod operations;

use libtest_mimic::Arguments;

fn main() {
    libtest_mimic::run(&Arguments::from_args(), [binary::all(), operations::all()].into_iter().flatten().collect())
        .exit();
}
