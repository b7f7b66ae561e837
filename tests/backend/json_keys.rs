//! Users keep the JSON of `selftest` and `bench`, and scripts that read it, so no key may go.

use crate::program::{fault, needs_pretend_gpu, pretend};
use libtest_mimic::Trial;
use support::{assert_json_keys, trials};

pub fn all() -> Vec<Trial> {
    trials![needs_pretend_gpu(); no_key_is_gone]
}

fn no_key_is_gone() {
    let selftest = ": passed problems seed
        /devices/0: blas description id module name
        /devices/0/counts: failed not_run passed skipped
        /devices/0/cases/0: detail error name seconds status tolerance";
    assert_json_keys(&pretend("selftest --json --quick unary/neg", &[]).json(), selftest);
    assert_json_keys(&pretend("selftest --json --list unary/neg", &[]).json(), "/0: name ops quick tolerance");
    let bench = "/cases/0: k m n name type
        /cases/0/results/0: ratio rounds seconds spread status tflops weight_gb_per_second
        /sides/0: blas geometric_mean module unavailable device/blas device/description device/id device/name";
    let report = |variables: &[_]| pretend("bench --json --quick token/f32", variables).json();
    assert_json_keys(&report(&[]), bench);
    assert_json_keys(&report(&fault("zeros", "MUL_MAT")), "/cases/0/results/0: detail");
}
