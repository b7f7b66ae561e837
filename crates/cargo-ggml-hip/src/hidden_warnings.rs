//! Shows the build's warnings where Cargo does not: for a dependency from git or a registry. The build script appends
//! them to a file, which is copied to standard error as it grows.

use crate::engine::error::{IoContext, Result, WARNINGS_FILE};
use crate::engine::process;
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

/// The subcommand that runs `relay`.
pub const RELAY: &str = "relay-warnings";

pub fn show(command: &mut Command) -> Result<&mut Command> {
    let file = tempfile::Builder::new().prefix("ggml-hip-warnings").tempfile().and_then(|file| Ok(file.keep()?.1));
    let file = file.doing("write to", &std::env::temp_dir())?;
    start_relay(&file).doing("follow", &file)?;
    Ok(command.env(WARNINGS_FILE, file))
}

/// This process becomes Cargo, and then perhaps the user's program, so another must do the copying. In a group of its
/// own, that one outlives Ctrl-C, and removes the file.
#[cfg(unix)]
fn start_relay(file: &Path) -> io::Result<()> {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;
    let mut relay = Command::new(std::env::current_exe()?);
    relay.arg(RELAY).arg(file).arg(std::process::id().to_string());
    relay.stdin(Stdio::null()).stdout(Stdio::null()).process_group(0).spawn().map(drop)
}

#[cfg(windows)]
fn start_relay(file: &Path) -> io::Result<()> {
    use std::os::windows::fs::OpenOptionsExt;
    const DELETE_ON_CLOSE: u32 = 0x0400_0000;
    let file = File::options().read(true).custom_flags(DELETE_ON_CLOSE).open(file)?;
    std::thread::Builder::new().spawn(|| copy_while(file, || true)).map(drop)
}

pub fn relay(file: &Path, parent: u32) -> Result<()> {
    let copied = File::open(file).and_then(|file| copy_while(file, || process::parent_id() == parent));
    copied.and(std::fs::remove_file(file)).doing("follow", file)
}

fn copy_while(mut file: File, goes_on: impl Fn() -> bool) -> io::Result<()> {
    loop {
        let is_last = !goes_on();
        // A reader that has gone is no reason to leave the file behind.
        let _ = io::copy(&mut file, &mut io::stderr());
        if is_last {
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}
