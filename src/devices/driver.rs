//! Why HIP cannot reach Linux's GPU driver.

use super::{Problem, ProblemKind};
use std::ffi::CStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::mem::MaybeUninit;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

const PASS_DEVICES: &str = "Start the container with `--device /dev/kfd --device /dev/dri`";

pub fn problem() -> Option<Problem> {
    let kfd = Path::new("/dev/kfd");
    match open(kfd) {
        Ok(()) => render_node_problem(),
        Err(error) if error.kind() == ErrorKind::NotFound => Some(missing_kfd()),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Some(denied(kfd)),
        Err(error) => Some(Problem::new(
            ProblemKind::NoDriver,
            format!("the driver refuses to open /dev/kfd: {error}"),
            "Look for its errors with `sudo dmesg | grep -E 'amdgpu|kfd'`",
        )),
    }
}

fn open(device: &Path) -> io::Result<()> {
    File::options().read(true).write(true).open(device).map(drop)
}

fn missing_kfd() -> Problem {
    if Path::new("/dev/dxg").exists() {
        Problem::new(
            ProblemKind::NoDevice,
            "this is WSL 2, and HIP finds no GPU behind /dev/dxg",
            "Install AMD's current Windows driver and, inside WSL, AMD's ROCm for WSL: ordinary ROCm needs /dev/kfd",
        )
    } else if Path::new("/sys/devices/virtual/kfd").exists() {
        Problem::new(ProblemKind::NoDriver, "the amdgpu driver is loaded, but /dev/kfd is missing", PASS_DEVICES)
    } else {
        Problem::new(
            ProblemKind::NoDriver,
            "no driver: /dev/kfd is missing",
            "If this machine has an AMD GPU, run `sudo modprobe amdgpu`, and check that `nomodeset` is not in \
             /proc/cmdline",
        )
    }
}

/// The driver also needs each GPU's own device file.
fn render_node_problem() -> Option<Problem> {
    let entries = fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    let mut nodes: Vec<PathBuf> = entries
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"renderD"))
        .map(|entry| entry.path())
        .collect();
    if nodes.is_empty() {
        return Some(Problem::new(ProblemKind::NoDriver, "/dev/dri has no render node", PASS_DEVICES));
    }
    nodes.sort();
    let is_denied = |node: &&PathBuf| open(node).is_err_and(|error| error.kind() == ErrorKind::PermissionDenied);
    nodes.iter().find(is_denied).map(|node| denied(node))
}

fn denied(device: &Path) -> Problem {
    const GROUP_READS_AND_WRITES: u32 = 0o060;
    let path = device.display();
    let group = fs::metadata(device)
        .ok()
        .filter(|file| file.mode() & GROUP_READS_AND_WRITES == GROUP_READS_AND_WRITES)
        .map(|file| file.gid());
    let fix = match group {
        // Nobody should join root's group for a GPU.
        None | Some(0) => format!(
            "Run `sudo chgrp render {path} && sudo chmod 660 {path} && sudo usermod -aG render $USER`, \
             then log in again"
        ),
        Some(id) => match group_name(id) {
            Some(name) => format!("Run `sudo usermod -aG {name} $USER`, then log in again"),
            // The host's group, seen from a container.
            None => format!("Join group {id}: start the container with `--group-add {id}`"),
        },
    };
    Problem::new(ProblemKind::NoPermission, format!("no permission to open {path}"), fix)
}

fn group_name(id: u32) -> Option<String> {
    let mut group = MaybeUninit::uninit();
    // It must also hold the names of all members.
    let mut strings = vec![0; 1 << 16];
    let mut found = std::ptr::null_mut();
    // SAFETY: each pointer is valid for writing, the buffer for the length given.
    unsafe { libc::getgrgid_r(id, group.as_mut_ptr(), strings.as_mut_ptr(), strings.len(), &mut found) };
    // SAFETY: `found` is null or points to `group`, whose name is a C string in `strings`. Both are still alive.
    unsafe { found.as_ref().map(|group| CStr::from_ptr(group.gr_name).to_string_lossy().into_owned()) }
}
