//! Asks Cargo where it put things.

use crate::engine::error::{IoContext, Result};
use serde_json::Value;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// Runs `cargo`, and returns its messages, unless it fails. What it says to people goes to standard error.
pub fn all(cargo: &mut Command) -> Result<Option<Vec<Value>>> {
    let cargo = cargo.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
    let output = cargo.output().doing("run", "cargo".as_ref())?;
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map_while(|it| it.ok());
    Ok(output.status.success().then(|| messages.collect()))
}

/// Each path that the messages give under `key`. There are none if Cargo fails.
pub fn paths(cargo: &mut Command, key: &str) -> Result<Vec<PathBuf>> {
    Ok(all(cargo)?.iter().flatten().filter_map(|message| message[key].as_str().map(PathBuf::from)).collect())
}
