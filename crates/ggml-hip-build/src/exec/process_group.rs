//! A compiler with all that it starts: hipcc runs a shell, which runs clang, which runs more.

use std::io;
use std::process::{Child, Command};

/// On Unix, its processes end even when this one is killed.
pub struct ProcessGroup {
    pub compiler: Child,
    #[cfg(unix)]
    keeper: Keeper,
}

/// Leads the group, and kills it once its input is closed. The system closes that however we die.
#[cfg(unix)]
struct Keeper(Child);

#[cfg(unix)]
impl Drop for Keeper {
    fn drop(&mut self) {
        // This closes its input first.
        let _ = self.0.wait();
    }
}

#[cfg(unix)]
impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<ProcessGroup> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;
        let mut keeper = Command::new("/bin/sh");
        keeper.args(["-c", "trap '' HUP TSTP; read _; kill -s KILL 0"]).process_group(0);
        let keeper = Keeper(keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
        Ok(ProcessGroup { compiler: command.process_group(keeper.0.id() as libc::pid_t).spawn()?, keeper })
    }

    /// The terminal's Ctrl-Z reaches only our own group.
    pub fn set_paused(&self, is_paused: bool) {
        let signal = if is_paused { libc::SIGTSTP } else { libc::SIGCONT };
        // SAFETY: killpg takes no pointers. The keeper is our unreaped child, so the id is still its group's.
        unsafe { libc::killpg(self.keeper.0.id() as libc::pid_t, signal) };
    }

    pub fn stop(mut self) {
        drop(self.keeper);
        let _ = self.compiler.wait();
    }
}

#[cfg(not(unix))]
impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<ProcessGroup> {
        Ok(ProcessGroup { compiler: command.spawn()? })
    }

    pub fn set_paused(&self, _: bool) {}

    pub fn stop(mut self) {
        let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &self.compiler.id().to_string()]).output();
        let _ = self.compiler.wait();
    }
}
