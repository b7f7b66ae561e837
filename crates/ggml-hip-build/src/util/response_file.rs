//! Moves the arguments of a command that is too long for Windows into a file.

#[cfg(all(test, unix))]
mod tests;

use crate::util::error::Result;
use crate::util::files;
use crate::util::tool::is_shell_safe;
use std::process::{Command, Stdio};

/// `file` is relative to the command's folder. The first `kept` arguments stay, as they are a launcher's.
pub fn shorten(command: Command, limit: Option<usize>, kept: usize, file: &str) -> Result<Command> {
    // Each word may get two quotes and a space.
    let length: usize = command.get_args().chain([command.get_program()]).map(|word| word.len() + 3).sum();
    let Some(dir) = command.get_current_dir().filter(|_| limit.is_some_and(|limit| length > limit)) else {
        return Ok(command);
    };
    let lines: String = command.get_args().skip(kept).map(|word| quote(&word.to_string_lossy()) + "\n").collect();
    files::write(&dir.join(file), lines)?;
    let mut short = Command::new(command.get_program());
    short.args(command.get_args().take(kept)).arg(format!("@{file}")).current_dir(dir).stdin(Stdio::null());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => short.env(name, value),
            None => short.env_remove(name),
        };
    }
    Ok(short)
}

/// GCC's rules, which clang follows on every system.
pub fn quote(word: &str) -> String {
    if is_shell_safe(word) { word.into() } else { format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"")) }
}
