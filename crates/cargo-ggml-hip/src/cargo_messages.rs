//! Asks Cargo where it put things.

use crate::engine::error::{IoContext, Result};
use cargo_metadata::{Artifact, BuildScript, Message};
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// What a build made, in the order in which Cargo finished it.
#[derive(Default)]
pub struct Built {
    pub artifacts: Vec<Artifact>,
    /// The output folder of each build script.
    pub out_dirs: Vec<PathBuf>,
    pub scripts: Vec<BuildScript>,
}

/// Runs `cargo`, and returns `None` if it fails. What it says to people goes to standard error.
pub fn read(cargo: &mut Command) -> Result<Option<Built>> {
    let cargo = cargo.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
    let output = cargo.output().doing("run", "cargo".as_ref())?;
    let mut built = Built::default();
    // Macros print among the messages, and so do build scripts under `-vv`, not always in UTF-8.
    for message in Message::parse_stream(String::from_utf8_lossy(&output.stdout).as_bytes()).flatten() {
        match message {
            Message::CompilerArtifact(artifact) => built.artifacts.push(artifact),
            Message::BuildScriptExecuted(script) => {
                built.out_dirs.push(script.out_dir.clone().into());
                built.scripts.push(script);
            }
            _ => {}
        }
    }
    Ok(output.status.success().then_some(built))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn messages_are_read_past_other_output() {
        let script = r#"{"reason":"build-script-executed","package_id":"a","linked_libs":[],"linked_paths":[],"cfgs":[],"env":[],"out_dir":"/out"}"#;
        let prints = |ending: &str| {
            let program = format!("printf '[a 0.1.0] {{ \\377\\n%s\\n' \"$0\"; {ending}");
            read(Command::new("sh").args(["-c", &program, script])).unwrap().map(|built| built.out_dirs)
        };
        assert_eq!([prints("true"), prints("false")], [Some(vec!["/out".into()]), None]);
    }
}
