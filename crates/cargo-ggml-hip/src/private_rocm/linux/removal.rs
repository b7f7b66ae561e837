//! Deletes a root, once nothing uses it.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::engine::error::Result;
use crate::engine::files;

/// Fails if something is mounted in `folder`, or if a process runs with it as its private root.
pub fn check_unused(folder: &Path) -> Result<()> {
    let mounts = files::read("/proc/self/mounts".as_ref())?;
    let shown = folder.display();
    if let Some(mount) = mount_within(&String::from_utf8_lossy(&mounts), folder) {
        bail!("cannot replace {shown} while {} is mounted. Unmount it first.", mount.display());
    }
    if let Some(id) = process_inside(folder) {
        bail!("cannot replace {shown} while process {id} runs in it. Try again when it has ended.");
    }
    Ok(())
}

pub fn remove_tree(folder: &Path) -> Result<()> {
    check_unused(folder)?;
    files::remove_dir(folder)
}

fn mount_within(mounts: &str, folder: &Path) -> Option<PathBuf> {
    let unescape =
        |path: &str| path.replace("\\040", " ").replace("\\011", "\t").replace("\\012", "\n").replace("\\134", "\\");
    let mut points = mounts.lines().filter_map(|line| line.split(' ').nth(1)).map(|path| PathBuf::from(unescape(path)));
    points.find(|point| point.starts_with(folder))
}

fn process_inside(root: &Path) -> Option<u32> {
    let identity = |root: &Path| fs::metadata(root.join("usr/bin")).ok().map(|folder| (folder.dev(), folder.ino()));
    let ours = identity(root)?;
    let mut ids = fs::read_dir("/proc").ok()?.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    ids.find(|id| identity(Path::new(&format!("/proc/{id}/root"))) == Some(ours))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_mounts_only_within_the_folder() {
        let mounts = "/dev/sda / ext4 rw 0 0\nnone /my\\040cache/root/dev tmpfs rw 0 0\nnone /c/root2 tmpfs rw 0 0\n";
        assert_eq!(mount_within(mounts, Path::new("/my cache/root")), Some("/my cache/root/dev".into()));
        assert_eq!(mount_within(mounts, Path::new("/c/root")), None);
    }

    #[test]
    fn sees_a_process_that_runs_in_a_root() {
        assert!(process_inside(Path::new("/")).is_some());
        let idle = tempfile::tempdir().unwrap();
        fs::create_dir_all(idle.path().join("usr/bin")).unwrap();
        assert_eq!(process_inside(idle.path()), None);
    }
}
