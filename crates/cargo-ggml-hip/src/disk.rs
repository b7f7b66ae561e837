//! What a set-up needs of the disk: room, a lock, and that its files are really written.

use crate::engine::error::{IoContext, Result};
use std::fs::{File, TryLockError};
use std::path::Path;

pub fn human_size(bytes: u64) -> String {
    match bytes {
        ..1_000_000_000 => format!("{} MB", bytes.div_ceil(1_000_000)),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// Keeps other set-ups out until the file is dropped or the process dies.
pub fn lock(path: &Path) -> Result<File> {
    let file = File::create(path).doing("create", path)?;
    match file.try_lock() {
        Ok(()) => return Ok(file),
        Err(TryLockError::WouldBlock) => eprintln!("Waiting for another set-up, which holds {}", path.display()),
        Err(TryLockError::Error(_)) => {}
    }
    file.lock().doing("lock", path)?;
    Ok(file)
}

/// Fails unless the disk of `folder` can hold `bytes` more, and run programs.
#[cfg(target_os = "linux")]
pub fn check_room(folder: &Path, bytes: u64) -> Result<()> {
    use crate::engine::error::Error;
    let facts = rustix::fs::statvfs(folder).map_err(std::io::Error::from).doing("measure the free space in", folder)?;
    let (free, folder) = (facts.f_bavail.saturating_mul(facts.f_frsize), folder.display());
    if facts.f_flag.contains(rustix::fs::StatVfsMountFlags::NOEXEC) {
        return Err(Error::new(format!("{folder} is mounted noexec, so no compiler can run from it"))
            .fix("set XDG_CACHE_HOME to a folder on another disk"));
    }
    if free < bytes {
        let (needed, free) = (human_size(bytes), human_size(free));
        return Err(Error::new(format!("set-up needs {needed} in {folder}, but only {free} is free"))
            .fix("free some space, or set XDG_CACHE_HOME to a folder on another disk"));
    }
    Ok(())
}

/// Puts what was written on the disk, so that a power cut cannot leave a marker without its files.
#[cfg(target_os = "linux")]
pub fn flush(folder: &Path) -> Result<()> {
    File::open(folder).and_then(|file| Ok(rustix::fs::syncfs(file)?)).doing("flush", folder)
}

/// Elsewhere, a full disk shows when a file is written.
#[cfg(not(target_os = "linux"))]
pub fn check_room(_folder: &Path, _bytes: u64) -> Result<()> {
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub fn flush(_folder: &Path) -> Result<()> {
    Ok(())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_is_refused_with_the_size() {
        let error =
            check_room(Path::new(env!("CARGO_MANIFEST_DIR")), 9_000_000_000_000_000_000).unwrap_err().to_string();
        assert!(error.contains("needs 9000000000.0 GB"), "{error}");
    }

    #[test]
    fn the_lock_keeps_others_out() {
        let folder = tempfile::tempdir().unwrap();
        let _lock = lock(&folder.path().join("lock")).unwrap();
        let other = File::open(folder.path().join("lock")).unwrap();
        assert!(matches!(other.try_lock(), Err(TryLockError::WouldBlock)));
    }
}
