//! Puts a new bundle in the place of an old one. Only files that the old one lists are replaced or removed, and an
//! interruption leaves the old bundle, the new one, or what the next run completes.

#[cfg(all(test, unix))]
mod tests;

use super::contents::{self, CONTENTS};
use crate::engine::error::{Error, IoContext, Result};
use crate::engine::{files, process};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

/// Within the bundle's folder, so that its files can be renamed into place.
const STAGE: &str = ".partial-bundle";
const NEW: &str = "new";
/// The old bundle's list. Once it is in the stage, the new bundle is whole there and must be moved in.
const OLD_LIST: &str = "old-list";

pub struct Destination {
    out: PathBuf,
    /// Keeps a second run out.
    _lock: Option<File>,
}

impl Destination {
    /// Fails now if `out` cannot take a bundle, before the long build.
    pub fn open(out: &Path) -> Result<Destination> {
        files::create_dir(out)?;
        let lock = File::open(out).ok().inspect(|folder| _ = folder.lock());
        let destination = Destination { out: out.into(), _lock: lock };
        destination.finish()?;
        // The last release staged `rocm` in folders with random names, and left them after Ctrl-C.
        for left in files::matching(out, ".partial??????") {
            if files::matching(&left, "*").iter().all(|entry| entry.ends_with(super::RUNTIME_DIR)) && left.is_dir() {
                files::remove_dir(&left)?;
            }
        }
        destination.old_files()?;
        files::create_dir(&out.join(STAGE)).and_then(|stage| files::remove_dir(&stage))?;
        Ok(destination)
    }

    /// `write` fills an empty folder with the new bundle, its list included.
    pub fn replace<T>(&self, write: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let stage = self.out.join(STAGE);
        let staged = files::create_dir(&stage.join(NEW)).and_then(|new| Ok((write(&new)?, self.make_room(&new)?)));
        // From here a signal would leave half of each. What is left to do takes no time and no space.
        let _signals = staged.is_ok().then(process::catch_signals);
        let begun =
            staged.and_then(|(result, old_list)| files::replace(&stage.join(OLD_LIST), old_list).map(|()| result));
        self.finish().and(begun)
    }

    /// The sizes of the files that the present bundle lists, by name.
    fn old_files(&self) -> Result<BTreeMap<String, u64>> {
        let runtime_dir = self.out.join(super::RUNTIME_DIR);
        let listed = fs::read(self.out.join(CONTENTS)).ok().and_then(|list| contents::files_in(&list));
        let is_unused = runtime_dir.symlink_metadata().is_err()
            || runtime_dir.is_dir() && files::names(&runtime_dir, "**/*").is_empty();
        listed.or_else(|| is_unused.then(BTreeMap::new)).ok_or_else(|| {
            Error::new(format!("{} exists, and is not a bundle's", runtime_dir.display()))
                .fix("move it away, or give --out another folder")
        })
    }

    /// Checks that nothing of the user's is in the way, and makes the folders. Returns a list of what is ours to remove.
    fn make_room(&self, new: &Path) -> Result<String> {
        let mut ours = self.old_files()?;
        // Stripping or signing changes a program's size. Any other file with a new size has been edited or replaced.
        ours.retain(|name, size| {
            let file = self.out.join(name);
            file.symlink_metadata().is_ok_and(|it| it.is_file() && (it.len() == *size || is_binary(&file)))
        });
        let names = files::names(new, "**/*");
        for name in names.iter().filter(|name| !ours.contains_key(*name) && *name != CONTENTS) {
            let file = self.out.join(name);
            if file.symlink_metadata().is_ok() && fs::read(&file).ok() != fs::read(new.join(name)).ok() {
                return Err(Error::new(format!("{} is in the way, and is not as a bundle wrote it", file.display()))
                    .fix("move it away, or give --out another folder"));
            }
        }
        names.iter().try_for_each(|name| files::create_parent(&self.out.join(name)))?;
        Ok(ours.keys().filter(|name| !names.contains(name)).map(|name| format!("{name}\n")).collect())
    }

    /// Moves a whole staged bundle in, and removes the stage. It can start again after any step.
    fn finish(&self) -> Result<()> {
        let (stage, new) = (self.out.join(STAGE), self.out.join(STAGE).join(NEW));
        if let Some(stale) = fs::read_to_string(stage.join(OLD_LIST)).ok().filter(|_| new.join(CONTENTS).exists()) {
            // Without its list, a program leaves `rocm` alone. So that goes first, and comes last.
            for file in [CONTENTS].into_iter().chain(stale.lines()).map(|name| self.out.join(name)) {
                if file.exists() {
                    fs::remove_file(&file).doing("remove", &file)?;
                }
                file.ancestors()
                    .skip(1)
                    .take_while(|dir| !dir.ends_with(super::RUNTIME_DIR) && *dir != self.out)
                    .for_each(|dir| _ = fs::remove_dir(dir));
            }
            let mut names = files::names(&new, "**/*");
            names.sort_by_key(|name| name == CONTENTS);
            for (from, to) in names.iter().map(|name| (new.join(name), self.out.join(name))) {
                files::create_parent(&to).and_then(|()| fs::rename(from, &to).doing("create", &to))?;
            }
        }
        files::remove_dir(&stage)
    }
}

fn is_binary(file: &Path) -> bool {
    let mut start = [0; 4];
    File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && (start == *b"\x7fELF" || start.starts_with(b"MZ"))
}
