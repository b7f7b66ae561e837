//! Users keep the doctor's JSON, and scripts that read it, so no key may go.

use crate::machine::{Machine, built, foreign, needs_backend};
use libtest_mimic::Trial;
use support::{assert_json_keys, trials};

pub fn all() -> Vec<Trial> {
    trials![needs_backend().or((!cfg!(feature = "cli")).then_some("the feature `cli` is off")); no_key_is_gone]
}

fn no_key_is_gone() {
    let machine = Machine::new(&[built(), foreign()]).set("FAKE_INTEGRATED", "0");
    for name in ["vram_total", "vram_used", "gtt_total", "gtt_used"] {
        machine.write(&format!("sys/bus/pci/devices/0000:c0:00.0/mem_info_{name}"), "1\n");
    }
    let keys = ": environment search usable_devices runtime/library runtime/version
        /build: cpu_level ggml kernels links_rocblas patched rocm runtime_loading shared targets version
        /build: tree tree_listed warnings
        /devices/0: blas blas_reason ggml_index hardware_chip hip_index integrated name pci_bus_id target usable
        /devices/0/memory: total gtt/total gtt/used vram/total vram/used
        /devices/1/problem: cause fix kind";
    let report = machine.doctor(&["--json"]).json();
    assert_json_keys(&report, keys);
    assert_json_keys(&Machine::new(&[]).doctor(&["--json"]).json(), "/problems/0: cause fix kind");
    if ggml_hip_sys::RUNTIME_LOADING {
        assert_json_keys(&report, "/search/0: detail library origin outcome path");
    }
}
