//! Holds `selftest` and `bench` to the JSON keys of the release, which `tests/promises/json-keys.txt` lists.

use crate::program::{fault, needs_pretend_gpu, pretend};
use libtest_mimic::Trial;
use support::{promises::assert_json_keys, trials};

pub fn all() -> Vec<Trial> {
    trials![needs_pretend_gpu(); the_selftest_has_every_json_key, the_bench_has_every_json_key]
}

fn the_selftest_has_every_json_key() {
    assert_json_keys("selftest", &[pretend("selftest --json --quick unary/neg", &[]).json()]);
    assert_json_keys("selftest-list", &[pretend("selftest --json --list unary/neg", &[]).json()]);
}

fn the_bench_has_every_json_key() {
    let report = |variables: &[_]| pretend("bench --json --quick token/f32", variables).json();
    assert_json_keys("bench", &[report(&[]), report(&fault("zeros", "MUL_MAT"))]);
}
