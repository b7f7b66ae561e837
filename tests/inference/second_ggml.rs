//! whisper-rs brings a ggml of another version, which must never be mixed with that of ggml-hip-sys.

use crate::app::{Device, skip_reason};
use crate::project::{built, cargo};
use libtest_mimic::Trial;
use std::process::Command;
use support::trials;
use xtask::engine::tool::output_of;

pub fn all() -> Vec<Trial> {
    trials![skip_reason(Device::Cpu); its_ggml_is_never_mixed_with_ours]
}

fn check_refusal(features: &str, reason: &str) {
    let mut faults = Vec::new();
    for program in ["ours_then_whisper", "whisper_then_ours"] {
        for linker in ["lld", "bfd"] {
            let mut cargo = cargo("rustc", program, features);
            let linked = output_of(cargo.args(["--", &format!("-Clink-arg=-fuse-ld={linker}")]));
            match linked.and_then(|_| output_of(Command::new(built(program, features)).env_remove("LD_LIBRARY_PATH"))) {
                Err(error) if error.to_string().contains(reason) => {}
                Err(error) => faults.push(format!("{program} with {linker} failed for another reason: {error}")),
                Ok(output) => faults.push(format!("{program} with {linker} mixed the two: {output}")),
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

// One test, since the programs of both builds have the same paths.
fn its_ggml_is_never_mixed_with_ours() {
    // With the dot it is a file that the linker complains of, and not an argument in the quoted command.
    check_refusal("whisper-rs,ggml-hip-sys", "cannot-share-a-program-with-another-ggml.");
    check_refusal("whisper-rs,ggml-hip-sys/shared", "two copies of ggml");
}
