//! Enters the tree between fork and exec. The program is then our direct child: signals, terminal and exit status
//! need no forwarding, and the mounts vanish with it.

use std::ffi::{CStr, CString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::ptr::null;

use libc::{MS_BIND, MS_RDONLY, MS_REC, MS_REMOUNT, c_int, c_ulong};

use super::disk;
use super::view::Step;

/// The empty folder in the root on which the tree is put together.
pub const STAGE: &str = "stage";

/// Tries whether this process may have mounts of its own.
pub fn probe() -> io::Result<()> {
    let identity = Identity::current();
    let mut command = Command::new("/");
    // SAFETY: the closure makes only system calls, and allocates nothing. It ends the child, so nothing is executed.
    unsafe {
        command.pre_exec(move || {
            unshare(&identity)?;
            libc::_exit(0)
        });
    }
    let status = command.status()?;
    if status.success() { Ok(()) } else { Err(io::Error::other(status.to_string())) }
}

/// Makes `command` start in the tree that `steps` build. If that is an error, starting it fails with that error.
pub fn enter_before_exec(command: &mut Command, root: &Path, steps: io::Result<Vec<Step>>) {
    let tree = steps.and_then(|steps| Tree::prepare(&root.join(STAGE), &steps));
    let tree = tree.map_err(|error| error.raw_os_error().unwrap_or(libc::EINVAL));
    // SAFETY: the closure makes only system calls, on strings that were prepared before the fork.
    unsafe {
        command.pre_exec(move || tree.as_ref().map_err(|&code| io::Error::from_raw_os_error(code))?.enter());
    }
}

/// The lines that map this user and group to themselves.
struct Identity {
    user: String,
    group: String,
}

impl Identity {
    fn current() -> Identity {
        // SAFETY: these calls take no arguments and cannot fail.
        let (user, group) = unsafe { (libc::geteuid(), libc::getegid()) };
        Identity { user: format!("{user} {user} 1"), group: format!("{group} {group} 1") }
    }
}

/// A `Step` with nothing left to allocate.
enum Action {
    Folder,
    Bind { source: CString, is_folder: bool },
    Link { target: CString },
    ReadOnly { kept_flags: c_ulong },
}

struct Tree {
    identity: Identity,
    stage: CString,
    actions: Vec<(CString, Action)>,
}

impl Tree {
    fn prepare(stage: &Path, steps: &[Step]) -> io::Result<Tree> {
        let c_path = |path: &Path| CString::new(path.as_os_str().as_bytes());
        let (mut actions, mut seals) = (Vec::new(), Vec::new());
        for step in steps {
            let (Step::Folder(at) | Step::Bind { at, .. } | Step::Link { at, .. }) = step;
            let at = c_path(&stage.join(at))?;
            let action = match step {
                Step::Folder(_) => {
                    // A file written here would vanish with the command; better that the write fails.
                    seals.push((at.clone(), Action::ReadOnly { kept_flags: 0 }));
                    Action::Folder
                }
                Step::Bind { source, read_only, .. } => {
                    if *read_only {
                        // A user namespace may not drop these. Their ST_ and MS_ values are the same.
                        let locked = libc::ST_NOSUID | libc::ST_NODEV | libc::ST_NOEXEC;
                        let kept_flags = disk::file_system_of(source)?.f_flag & locked;
                        seals.push((at.clone(), Action::ReadOnly { kept_flags }));
                    }
                    Action::Bind { source: c_path(source)?, is_folder: source.is_dir() }
                }
                Step::Link { target, .. } => Action::Link { target: c_path(target)? },
            };
            actions.push((at, action));
        }
        actions.append(&mut seals);
        Ok(Tree { identity: Identity::current(), stage: c_path(stage)?, actions })
    }

    fn enter(&self) -> io::Result<()> {
        // Read here, because the caller may have given the command a folder of its own.
        let mut folder = [0; libc::PATH_MAX as usize];
        // SAFETY: getcwd writes at most the given length.
        if unsafe { libc::getcwd(folder.as_mut_ptr(), folder.len()) }.is_null() {
            return Err(io::Error::last_os_error());
        }
        unshare(&self.identity)?;
        for (at, action) in &self.actions {
            action.apply(at).inspect_err(|_| report(b"private ROCm: cannot mount ", at))?;
        }
        // SAFETY: all pointers are to C strings; getcwd has terminated `folder`.
        unsafe {
            check(libc::chdir(self.stage.as_ptr()))?;
            // This stacks the old top on the new one, from where it is detached.
            check(libc::syscall(libc::SYS_pivot_root, c".".as_ptr(), c".".as_ptr()) as c_int)?;
            check(libc::umount2(c".".as_ptr(), libc::MNT_DETACH))?;
            check(libc::chdir(folder.as_ptr()))
                .inspect_err(|_| report(b"private ROCm: no such folder inside: ", CStr::from_ptr(folder.as_ptr())))
        }
    }
}

impl Action {
    fn apply(&self, at: &CStr) -> io::Result<()> {
        match self {
            Action::Folder => {
                make_mount_point(at, true)?;
                let tmpfs = c"tmpfs".as_ptr();
                // SAFETY: all pointers are to C strings.
                check(unsafe { libc::mount(tmpfs, at.as_ptr(), tmpfs, 0, c"mode=755".as_ptr().cast()) })?;
                // Otherwise binding the folder that holds the stage would copy the tree into itself.
                mount(None, at, libc::MS_UNBINDABLE)
            }
            Action::Bind { source, is_folder } => {
                make_mount_point(at, *is_folder)?;
                mount(Some(source), at, MS_BIND | MS_REC)
            }
            // SAFETY: both pointers are to C strings.
            Action::Link { target } => check(unsafe { libc::symlink(target.as_ptr(), at.as_ptr()) }),
            Action::ReadOnly { kept_flags } => {
                mount(None, at, MS_REMOUNT | MS_BIND | MS_RDONLY | kept_flags)?;
                // Bindable again, for programs that make namespaces of their own.
                mount(None, at, libc::MS_PRIVATE)
            }
        }
    }
}

fn unshare(identity: &Identity) -> io::Result<()> {
    // Root needs no user namespace, and keeps its rights over other users' files without one.
    // SAFETY: unshare takes no pointers.
    if unsafe { libc::unshare(libc::CLONE_NEWNS) } != 0 {
        // SAFETY: as above.
        check(unsafe { libc::unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS) })?;
        write_file(c"/proc/self/setgroups", "deny")?;
        write_file(c"/proc/self/uid_map", &identity.user)?;
        write_file(c"/proc/self/gid_map", &identity.group)?;
    }
    // The host's later mounts still arrive, but ours never reach the host.
    mount(None, c"/", MS_REC | libc::MS_SLAVE)
}

fn mount(source: Option<&CStr>, at: &CStr, flags: c_ulong) -> io::Result<()> {
    // SAFETY: the pointers are null, which these flags allow, or to C strings.
    check(unsafe { libc::mount(source.map_or(null(), CStr::as_ptr), at.as_ptr(), null(), flags, null()) })
}

fn make_mount_point(at: &CStr, is_folder: bool) -> io::Result<()> {
    // SAFETY: `at` is a C string.
    let result = unsafe {
        if is_folder { libc::mkdir(at.as_ptr(), 0o755) } else { libc::mknod(at.as_ptr(), libc::S_IFREG | 0o644, 0) }
    };
    check(result).or_else(|error| if error.kind() == io::ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })
}

fn write_file(path: &CStr, text: &str) -> io::Result<()> {
    // SAFETY: `path` is a C string, `text` has the given length, and the descriptor is this function's own.
    unsafe {
        let file = libc::open(path.as_ptr(), libc::O_WRONLY | libc::O_CLOEXEC);
        check(file)?;
        let result = check(libc::write(file, text.as_ptr().cast(), text.len()) as c_int);
        libc::close(file);
        result
    }
}

/// Only an error number reaches the parent, so the path goes straight to stderr.
fn report(message: &[u8], path: &CStr) {
    for part in [message, path.to_bytes(), b"\n"] {
        // SAFETY: `part` has the given length.
        unsafe { libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len()) };
    }
}

fn check(result: c_int) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn a_command_runs_in_the_tree_and_keeps_its_folder_and_status() {
        if let Err(error) = probe() {
            return eprintln!("skipped: no mount namespace here: {error}");
        }
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join(STAGE)).unwrap();
        fs::write(root.path().join("note"), "seen\n").unwrap();
        let mut steps = vec![Step::Folder("".into())];
        for source in fs::read_dir("/").unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
            steps.push(Step::Bind { at: source.file_name().unwrap().into(), source, read_only: false });
        }
        steps.push(Step::Bind { source: root.path().into(), at: "only-inside".into(), read_only: true });

        let mut command = Command::new("sh");
        enter_before_exec(&mut command, root.path(), Ok(steps));
        let script = "cat /only-inside/note; touch /only-inside/refused kept; exit 7";
        let output = command.args(["-c", script]).current_dir(root.path()).output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(7), &b"seen\n"[..]), "{output:?}");
        assert!(root.path().join("kept").exists() && !root.path().join("refused").exists());
        assert_eq!(fs::read_dir(root.path().join(STAGE)).unwrap().count(), 0);
    }
}
