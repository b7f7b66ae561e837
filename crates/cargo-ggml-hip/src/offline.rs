//! Keeps a build from downloading a toolchain when Cargo is told to stay offline.

use crate::engine::env::Env;
use crate::engine::error::{Error, Result};
use std::ffi::OsString;
use std::process::Command;

/// It is set only in our own copy of the variables, which no child gets.
const FORBIDDEN: &str = "GGML_HIP_DOWNLOADS_FORBIDDEN";

/// Notes in `env` whether Cargo, with these arguments and its settings, stays offline.
pub fn note(env: &mut Env, arguments: &[OsString]) {
    let mut cargo = Command::new("cargo");
    // Cargo has no stable way to print a setting. So it is sent to a registry that is only a missing file, which it
    // tries to read if it may download, and otherwise calls not found.
    cargo.args(["search", "--index=sparse+file:///no-such-registry/", "anything"]);
    let mut words = arguments.iter().take_while(|word| *word != "--");
    while let Some(word) = words.next() {
        if word == "--config" {
            cargo.arg(word).args(words.next());
        } else if word == "--offline" || word == "--frozen" || word.as_encoded_bytes().starts_with(b"--config=") {
            cargo.arg(word);
        }
    }
    if cargo.output().is_ok_and(|output| String::from_utf8_lossy(&output.stderr).contains("not found in registry")) {
        env.set(FORBIDDEN, "1");
    }
}

pub fn allow_download_of(what: &str, env: &Env) -> Result<()> {
    if env.unwatched(FORBIDDEN).is_none() {
        return Ok(());
    }
    Err(Error::new(format!("{what} would have to be downloaded, and Cargo is told to stay offline"))
        .fix("run `cargo ggml-hip setup` first, with any --rocm, --rocblas and --with of this command"))
}
