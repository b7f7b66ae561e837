//! whisper-rs brings a ggml of another version, which must never be mixed with ours.

use crate::project::{built, cargo};
use std::process::Command;
use xtask::engine::tool::output_of;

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
#[test]
#[ignore = "compiles whisper.cpp"]
fn its_ggml_is_never_mixed_with_ours() {
    // With the dot it is a file that the linker complains of, and not an argument in the quoted command.
    check_refusal("whisper-rs,ggml-hip-sys", "cannot-share-a-program-with-another-ggml.");
    check_refusal("whisper-rs,ggml-hip-sys/shared", "two copies of ggml");
}
