//! Enters the tree between fork and exec. The program is then our direct child: signals, terminal and exit status
//! need no forwarding, and the mounts vanish with it.

use std::ffi::{CStr, CString};
use std::io;
use std::os::unix::{ffi::OsStrExt, process::CommandExt};
use std::path::Path;
use std::process::Command;

use rustix::fs::{self, CWD, FileType, Mode, OFlags};
use rustix::io::{Errno, Result, write};
use rustix::mount::{self, MountFlags, MountPropagationFlags as Propagation, UnmountFlags};
use rustix::process::{chdir, getegid, geteuid, pivot_root};
use rustix::thread::{UnshareFlags, unshare_unsafe};

use super::view::Step;

/// The empty folder in the root on which the tree is put together.
pub const STAGE: &str = "stage";

/// System calls for the child. It must not allocate, so all that they need is prepared before the fork.
type Calls = Box<dyn Fn() -> Result<()> + Send + Sync>;

/// Tries whether this process may have mounts of its own.
pub fn probe() -> io::Result<()> {
    let (unshare, mut command) = (unshare(), Command::new("/"));
    // SAFETY: the closure makes only system calls, and allocates nothing. It ends the child, so nothing is executed.
    let status = unsafe { command.pre_exec(move || Ok(unshare().map(|()| libc::_exit(0))?)) }.status()?;
    if status.success() { Ok(()) } else { Err(io::Error::other(status.to_string())) }
}

/// Makes `command` start in the tree that `steps` build. If that is an error, starting it fails with that error.
pub fn enter_before_exec(command: &mut Command, root: &Path, steps: io::Result<Vec<Step>>) {
    let calls = steps.and_then(|steps| prepare(&root.join(STAGE), &steps));
    let calls = calls.map_err(|error| Errno::from_io_error(&error).unwrap_or(Errno::INVAL));
    // SAFETY: the closure makes only system calls, on strings that were prepared before the fork.
    unsafe { command.pre_exec(move || Ok(calls.as_ref().map_err(|&code| code)?()?)) };
}

fn prepare(stage: &Path, steps: &[Step]) -> io::Result<Calls> {
    let c_path = |path: &Path| CString::new(path.as_os_str().as_bytes());
    let (mut mounts, mut seals) = (Vec::new(), Vec::new());
    for step in steps {
        let (Step::Folder(at) | Step::Bind { at, .. } | Step::Link { at, .. }) = step;
        let at = c_path(&stage.join(at))?;
        match step {
            Step::Folder(_) => {
                // A file written here would vanish with the command; better that the write fails.
                seals.push(on(&at, |at| seal(at, MountFlags::empty())));
                mounts.push(on(&at, mount_empty_folder));
            }
            Step::Bind { source, read_only, .. } => {
                if *read_only {
                    // A user namespace may not drop these flags. statvfs reports them with mount's own values.
                    let locked = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
                    let kept = MountFlags::from_bits_retain(fs::statvfs(source)?.f_flag.bits() as _) & locked;
                    seals.push(on(&at, move |at| seal(at, kept)));
                }
                let (is_folder, source) = (source.is_dir(), c_path(source)?);
                mounts.push(on(&at, move |at| make_mount_point(at, is_folder)));
                mounts.push(on(&at, move |at| mount::mount_bind_recursive(&*source, at)));
            }
            Step::Link { target, .. } => {
                let target = c_path(target)?;
                mounts.push(on(&at, move |at| fs::symlink(&*target, at)));
            }
        }
    }
    let (unshare, stage) = (unshare(), c_path(stage)?);
    Ok(Box::new(move || {
        // The child reads its folder, because the caller may still give the command one of its own.
        let mut buffer = [0u8; libc::PATH_MAX as usize];
        // SAFETY: getcwd writes at most the given length.
        if unsafe { libc::getcwd(buffer.as_mut_ptr().cast(), buffer.len()) }.is_null() {
            return Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::INVAL));
        }
        let folder = CStr::from_bytes_until_nul(&buffer).map_err(|_| Errno::INVAL)?;
        unshare()?;
        mounts.iter().chain(&seals).try_for_each(|calls| calls())?;
        chdir(&*stage)?;
        // This stacks the old top on the new one, from where it is detached.
        pivot_root(c".", c".")?;
        mount::unmount(c".", UnmountFlags::DETACH)?;
        chdir(folder).inspect_err(|_| report(b"private ROCm: no such folder inside: ", folder))
    }))
}

/// Calls that work on one path, and name it if they fail.
fn on(path: &CStr, calls: impl Fn(&CStr) -> Result<()> + Send + Sync + 'static) -> Calls {
    let path = path.to_owned();
    Box::new(move || calls(&path).inspect_err(|_| report(b"private ROCm: cannot mount ", &path)))
}

/// Calls that give the process mounts of its own, and leave it the same user and group.
fn unshare() -> Calls {
    let [user, group] = [geteuid().as_raw(), getegid().as_raw()].map(|id| format!("{id} {id} 1"));
    let identity =
        [(c"/proc/self/setgroups", "deny".into()), (c"/proc/self/uid_map", user), (c"/proc/self/gid_map", group)];
    // SAFETY: only unsharing the table of descriptors could do harm, and these flags do not ask for that.
    let unshare = |more| unsafe { unshare_unsafe(UnshareFlags::NEWNS | more) };
    Box::new(move || {
        // Root needs no user namespace, and keeps its rights over other users' files without one.
        if unshare(UnshareFlags::empty()).is_err() {
            unshare(UnshareFlags::NEWUSER)?;
            for (file, text) in &identity {
                write(fs::open(*file, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?, text.as_bytes())?;
            }
        }
        // The build machine's later mounts still arrive, but ours never reach the build machine.
        mount::mount_change(c"/", Propagation::REC | Propagation::DOWNSTREAM)
    })
}

fn mount_empty_folder(at: &CStr) -> Result<()> {
    make_mount_point(at, true)?;
    mount::mount(c"tmpfs", at, c"tmpfs", MountFlags::empty(), c"mode=755")?;
    // Otherwise binding the folder that holds the stage would copy the tree into itself.
    mount::mount_change(at, Propagation::UNBINDABLE)
}

/// Makes a finished mount read-only, and bindable again for programs that make namespaces of their own.
fn seal(at: &CStr, kept: MountFlags) -> Result<()> {
    mount::mount_remount(at, MountFlags::BIND | MountFlags::RDONLY | kept, c"")?;
    mount::mount_change(at, Propagation::PRIVATE)
}

fn make_mount_point(at: &CStr, is_folder: bool) -> Result<()> {
    let made = if is_folder {
        fs::mkdir(at, 0o755.into())
    } else {
        fs::mknodat(CWD, at, FileType::RegularFile, 0o644.into(), 0)
    };
    if made == Err(Errno::EXIST) { Ok(()) } else { made }
}

/// Only an error number reaches the parent, so the path goes straight to stderr.
fn report(message: &[u8], path: &CStr) {
    for part in [message, path.to_bytes(), b"\n"] {
        let _ = write(rustix::stdio::stderr(), part);
    }
}
