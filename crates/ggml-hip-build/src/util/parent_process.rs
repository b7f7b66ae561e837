//! Cargo tells a build script neither its flags nor the folder that it was started in, so the system is asked.

use crate::util::tool::output_of;
use std::path::PathBuf;
use std::process::Command;

/// The arguments and the folder of the process that started this one, as far as they can be found.
pub fn arguments_and_folder() -> (Option<Vec<String>>, Option<PathBuf>) {
    #[cfg(unix)]
    let mut query = {
        let id = std::os::unix::process::parent_id().to_string();
        let entry = PathBuf::from("/proc").join(&id);
        if let Ok(line) = std::fs::read(entry.join("cmdline")) {
            let args = String::from_utf8_lossy(&line).split_terminator('\0').map(String::from).collect();
            return (Some(args), entry.join("cwd").read_link().ok());
        }
        let mut ps = Command::new("ps");
        ps.args(["-ww", "-o", "args=", "-p", &id]);
        ps
    };
    #[cfg(not(unix))]
    let mut query = {
        let process = |id: &str| format!("(Get-CimInstance Win32_Process -Filter ('ProcessId=' + {id}))");
        let parent_id = process(&std::process::id().to_string()) + ".ParentProcessId";
        let mut powershell = Command::new("powershell");
        powershell.args(["-NoProfile", "-NonInteractive", "-Command", &(process(&parent_id) + ".CommandLine")]);
        powershell
    };
    let line = output_of(&mut query).ok().filter(|line| !line.trim().is_empty());
    let args = line.map(|line| line.split_whitespace().map(|word| word.trim_matches('"').into()).collect());
    // The shell's variable reaches us unchanged.
    (args, std::env::var_os("PWD").map(PathBuf::from).filter(|dir| dir.is_dir()))
}
