//! Asks Cargo where it put things.

use serde_json::Value;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use xtask::engine::error::{IoContext, Result};

/// Runs `cargo`, and lists each path that its messages give under `key`. There are none if it fails.
pub fn paths(cargo: &mut Command, key: &str) -> Result<Vec<PathBuf>> {
    let cargo = cargo.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
    let output = cargo.output().doing("run", "cargo".as_ref())?;
    if !output.status.success() {
        return Ok(Vec::new());
    }
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map_while(|it| it.ok());
    Ok(messages.filter_map(|message| message[key].as_str().map(PathBuf::from)).collect())
}
