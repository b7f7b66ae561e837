//! Holds the doctor to the JSON keys of the release, which `tests/promises/json-keys.txt` lists.

use crate::machine::{Machine, built, foreign, needs_backend};
use libtest_mimic::Trial;
use support::{promises::assert_json_keys, trials};

pub fn all() -> Vec<Trial> {
    let obstacle = needs_backend().or((!cfg!(feature = "cli")).then_some("the feature `cli` is off"));
    let no_search = (!ggml_hip_sys::RUNTIME_LOADING).then_some("the feature `runtime-loading` is off");
    let mut all = trials![obstacle; the_doctor_has_every_json_key];
    all.extend(trials![obstacle.or(no_search); the_search_has_every_json_key]);
    all
}

fn the_doctor_has_every_json_key() {
    // Together these machines give a usable GPU with both pools, one that is left out, and a general problem.
    let with_gpus = Machine::new(&[built(), foreign()]).set("FAKE_INTEGRATED", "0");
    for name in ["vram_total", "vram_used", "gtt_total", "gtt_used"] {
        with_gpus.write(&format!("sys/bus/pci/devices/0000:c0:00.0/mem_info_{name}"), "1\n");
    }
    assert_json_keys("doctor", &[with_gpus, Machine::new(&[])].map(|machine| machine.doctor(&["--json"]).json()));
}

fn the_search_has_every_json_key() {
    assert_json_keys("doctor-search", &[Machine::new(&[built()]).doctor(&["--json"]).json()]);
}
