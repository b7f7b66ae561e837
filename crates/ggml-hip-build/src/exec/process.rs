//! Waits for compilers, and notices when we are told to stop or to pause.

use std::io;
use std::process::{Child, ExitStatus};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// What a job and all its children used.
#[derive(Debug, Clone, Copy, Default)]
#[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "only the benchmark reads it"))]
pub struct Usage {
    pub cpu: Duration,
    pub peak_memory: u64,
}

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static ASKED_TO_SUSPEND: AtomicBool = AtomicBool::new(false);
static FIRST_PARENT: LazyLock<u32> = LazyLock::new(parent_id);

#[cfg(unix)]
mod platform {
    use super::*;
    use std::os::unix::process::ExitStatusExt;

    pub fn parent_id() -> u32 {
        std::os::unix::process::parent_id()
    }

    /// Until the result is dropped, a signal to stop or pause only sets a flag, so that the compilers can go first.
    pub fn catch_signals() -> impl Sized {
        struct Restore(libc::c_int, libc::sighandler_t);
        impl Drop for Restore {
            fn drop(&mut self) {
                // SAFETY: this is the handler that the signal had before.
                unsafe { libc::signal(self.0, self.1) };
            }
        }
        extern "C" fn note(signal: libc::c_int) {
            (if signal == libc::SIGTSTP { &ASKED_TO_SUSPEND } else { &INTERRUPTED }).store(true, Ordering::Relaxed);
        }
        [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGTSTP].map(|signal| {
            // SAFETY: the handler only stores to an atomic, which is async-signal-safe.
            let previous = Restore(signal, unsafe { libc::signal(signal, note as *const () as libc::sighandler_t) });
            // nohup and background jobs ignore some of these on purpose, so that is restored at once.
            (previous.1 != libc::SIG_IGN).then_some(previous)
        })
    }

    fn cpu_time(usage: &libc::rusage) -> Duration {
        [usage.ru_utime, usage.ru_stime]
            .map(|time| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000))
            .iter()
            .sum()
    }

    /// The CPU time of this process and of the children that have ended.
    #[cfg(feature = "internals")]
    pub fn cpu_time_so_far() -> Duration {
        let of = |whom| {
            // SAFETY: rusage is plain integers, for which zero is valid, and the pointer is to a live local.
            unsafe {
                let mut usage = std::mem::zeroed();
                libc::getrusage(whom, &mut usage);
                cpu_time(&usage)
            }
        };
        of(libc::RUSAGE_SELF) + of(libc::RUSAGE_CHILDREN)
    }

    /// `None` while it runs.
    pub fn poll(child: &mut Child) -> io::Result<Option<(ExitStatus, Usage)>> {
        let mut status = 0;
        // SAFETY: rusage is plain integers, for which zero is valid.
        let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
        // SAFETY: both pointers are to live locals, and the process is our child, not yet reaped.
        match unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, libc::WNOHANG, &mut usage) } {
            -1 => Err(io::Error::last_os_error()),
            0 => Ok(None),
            _ => Ok(Some((
                ExitStatus::from_raw(status),
                Usage { cpu: cpu_time(&usage), peak_memory: usage.ru_maxrss as u64 * 1024 },
            ))),
        }
    }

    /// Stops this process, as Ctrl-Z asked, and returns when it is continued.
    pub fn suspend() {
        // SAFETY: raise takes no pointers.
        unsafe { libc::raise(libc::SIGSTOP) };
    }
}

#[cfg(not(unix))]
mod platform {
    use super::*;

    pub fn parent_id() -> u32 {
        0
    }

    pub fn catch_signals() -> impl Sized {}

    #[cfg(feature = "internals")]
    pub fn cpu_time_so_far() -> Duration {
        Duration::ZERO
    }

    pub fn poll(child: &mut Child) -> io::Result<Option<(ExitStatus, Usage)>> {
        Ok(child.try_wait()?.map(|status| (status, Usage::default())))
    }

    pub fn suspend() {}
}

#[cfg(feature = "internals")]
pub use platform::cpu_time_so_far;
pub use platform::{catch_signals, parent_id, poll, suspend};

/// An editor cancels a build by killing Cargo alone, which shows as a new parent since the first call.
pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed) || *FIRST_PARENT != parent_id()
}

/// Whether Ctrl-Z was pressed since the last call.
pub fn is_asked_to_suspend() -> bool {
    ASKED_TO_SUSPEND.swap(false, Ordering::Relaxed)
}
