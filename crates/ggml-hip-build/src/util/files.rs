//! Small file operations, with errors that name the file.

use crate::util::error::{Error, IoContext, Result};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// Files in memory, by their names within a folder.
pub type Contents = BTreeMap<String, Vec<u8>>;

/// The paths under `base` that match `pattern`, sorted. Wildcards in `base` are plain text.
pub fn matching(base: &Path, pattern: &str) -> Vec<PathBuf> {
    let base = glob::Pattern::escape(&base.to_string_lossy());
    let pattern = format!("{}/{pattern}", base.trim_end_matches('/'));
    glob::glob(&pattern).expect("our patterns are well formed").flatten().collect()
}

/// The files under `base` that match `pattern`, as relative names with `/`.
pub fn names(base: &Path, pattern: &str) -> Vec<String> {
    let relative = |path: &Path| Some(path.strip_prefix(base).ok()?.to_str()?.replace('\\', "/"));
    matching(base, pattern).iter().filter(|path| path.is_file()).filter_map(|path| relative(path)).collect()
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).doing("read", path)
}

pub fn create_parent(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), |parent| fs::create_dir_all(parent).doing("create", parent))
}

fn holds(path: &Path, content: &[u8]) -> bool {
    fs::read(path).is_ok_and(|old| old == content)
}

/// Leaves a file that already has this content untouched, so that nothing downstream rebuilds.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    if holds(path, content.as_ref()) {
        return Ok(());
    }
    create_parent(path)?;
    fs::write(path, content).doing("write", path)
}

/// As `write`, for a file that another program may be reading.
pub fn replace(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    if holds(path, content.as_ref()) {
        return Ok(());
    }
    create_parent(path)?;
    write_whole(path, content.as_ref()).doing("write", path)
}

/// No reader, and no program that has the old file mapped, ever sees half of it.
pub fn write_whole(path: &Path, content: &[u8]) -> std::io::Result<()> {
    let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
    let written = fs::write(&partial, content).and_then(|()| fs::rename(&partial, path));
    written.inspect_err(|_| drop(fs::remove_file(&partial)))
}

/// Keeps the permissions, and replaces `to` in one step.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    replace(to, read(from)?)?;
    from.metadata().and_then(|metadata| fs::set_permissions(to, metadata.permissions())).doing("write", to)
}

/// Gives the file `name` in the same folder a second name.
pub fn link(name: &str, alias: &Path) -> Result<()> {
    let _ = fs::remove_file(alias);
    #[cfg(unix)]
    return std::os::unix::fs::symlink(name, alias).doing("create", alias);
    #[cfg(not(unix))]
    copy(&alias.with_file_name(name), alias)
}

/// Creates a folder, and returns the path that programs started in it will see.
pub fn create_dir(path: &Path) -> Result<PathBuf> {
    fs::create_dir_all(path).doing("create", path)?;
    // On Windows, a canonical path starts with `\\?\`, which compilers do not take.
    if cfg!(windows) { std::path::absolute(path) } else { path.canonicalize() }.doing("find", path)
}

pub fn read_all(dir: &Path, names: impl IntoIterator<Item = String>) -> Result<Contents> {
    names.into_iter().map(|name| read(&dir.join(&name)).map(|content| (name, content))).collect()
}

/// Makes `dir` hold exactly these files.
pub fn mirror(contents: &Contents, dir: &Path) -> Result<()> {
    for stale in names(dir, "**/*").iter().filter(|name| !contents.contains_key(*name)) {
        fs::remove_file(dir.join(stale)).doing("remove", &dir.join(stale))?;
    }
    contents.iter().try_for_each(|(name, content)| write(&dir.join(name), content))
}

/// The last part of a name that has `/` between its parts.
pub fn base_name(name: &str) -> &str {
    name.rsplit_once('/').map_or(name, |(_, last)| last)
}

pub fn remove_dir(path: &Path) -> Result<()> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        result => result.doing("remove", path),
    }
}

/// A path as it may stand in an argument list or a Cargo line.
pub fn text(path: &Path) -> Result<&str> {
    path.to_str().filter(|text| !text.contains(char::is_control)).ok_or_else(|| {
        Error::new(format!("the path {path:?} has a line break or is not valid UTF-8")).fix("rename the folder")
    })
}
