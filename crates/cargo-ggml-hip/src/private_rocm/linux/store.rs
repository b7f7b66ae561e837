//! The folder in the cache: where things lie, and the record of how far set-up got.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::packages::{self, Group, Groups, Package};
use super::removal;
use crate::disk;
use crate::engine::error::{Error, IoContext, Result};
use crate::engine::files;

const FOLDER: &str = "private-rocm";
/// The groups that the root holds, or will hold once an interrupted set-up is completed.
const GROUPS: &str = "groups";
/// The packages in the root when it was last complete, in dpkg's format.
const STATUS: &str = "status";
/// Present only while the root holds all of `GROUPS`.
const COMPLETE: &str = "complete";

pub struct Store {
    pub folder: PathBuf,
}

impl Store {
    /// A major version gets a folder of its own, unless it is the one that the default folder holds.
    pub fn create(cache_dir: &Path, major: Option<u32>) -> Result<Store> {
        let held =
            Store::open(cache_dir).and_then(|default| packages::rocm_major(&Package::parse_all(&default.status())));
        let name = match major {
            Some(major) if held != Some(major) => format!("{FOLDER}-{major}"),
            _ => FOLDER.into(),
        };
        let advise = |error| Error::new(format!("{error}. Choose a cache folder that you can write to."));
        Ok(Store { folder: files::create_dir(&cache_dir.join(name)).map_err(advise)? })
    }

    pub fn open(cache_dir: &Path) -> Option<Store> {
        Some(Store { folder: cache_dir.join(FOLDER).canonicalize().ok()? })
    }

    pub fn root(&self) -> PathBuf {
        self.folder.join("root")
    }

    /// Index and downloads. They outlive an interrupted set-up, so that the next one resumes.
    pub fn downloads(&self) -> PathBuf {
        self.folder.join("downloads")
    }

    pub fn lock(&self) -> Result<File> {
        disk::lock(&self.folder.join("lock"))
    }

    /// What the root holds, if it is complete.
    pub fn complete_groups(&self) -> Option<Groups> {
        // The groups are read first, because an extension drops the marker before it records more groups.
        let groups = self.recorded_groups();
        (self.folder.join(COMPLETE).exists() && self.has_root()).then_some(groups)
    }

    pub fn recorded_groups(&self) -> Groups {
        let record = fs::read_to_string(self.folder.join(GROUPS)).unwrap_or_default();
        Group::ALL.into_iter().filter(|group| record.lines().any(|line| line == group.name())).collect()
    }

    /// The packages that an extension can build on.
    pub fn status(&self) -> String {
        fs::read_to_string(self.folder.join(STATUS)).ok().filter(|_| self.has_root()).unwrap_or_default()
    }

    pub fn holds(&self, names: &[String]) -> bool {
        let packages = Package::parse_all(&self.status());
        names.iter().all(|name| packages.iter().any(|package| package.name() == name))
    }

    /// Marks the root as being changed.
    pub fn begin(&self, groups: &Groups) -> Result<()> {
        self.remove(COMPLETE)?;
        let names: String = groups.iter().map(|group| format!("{}\n", group.name())).collect();
        files::replace(&self.folder.join(GROUPS), names)
    }

    pub fn discard_root(&self) -> Result<()> {
        // This is checked before the record changes, so that a refusal leaves a working root.
        removal::check_unused(&self.root())?;
        self.remove(COMPLETE)?;
        self.remove(STATUS)?;
        removal::remove_tree(&self.root())
    }

    /// Records that `added` is unpacked, and that the root is whole again.
    pub fn finish(&self, added: &[Package]) -> Result<()> {
        disk::flush(&self.folder)?;
        let status = self.status() + &added.iter().map(Package::status_paragraph).collect::<String>();
        files::replace(&self.folder.join(STATUS), status)?;
        files::replace(&self.folder.join(COMPLETE), "")
    }

    fn has_root(&self) -> bool {
        self.root().join("usr/bin/hipcc").symlink_metadata().is_ok()
    }

    fn remove(&self, name: &str) -> Result<()> {
        let path = self.folder.join(name);
        if path.exists() { fs::remove_file(&path).doing("remove", &path) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn complete_store(cache: &Path) -> Store {
        let store = Store::create(cache, None).unwrap();
        store.begin(&Groups::from([Group::Compilers])).unwrap();
        fs::create_dir_all(store.root().join("usr/bin")).unwrap();
        fs::write(store.root().join("usr/bin/hipcc"), "").unwrap();
        assert_eq!(store.complete_groups(), None);
        store.finish(&Package::parse_all("Package: hipcc")).unwrap();
        assert_eq!(store.complete_groups(), Some(Groups::from([Group::Compilers])));
        store
    }

    #[test]
    fn an_interrupted_extension_is_incomplete_and_remembered() {
        let cache = tempfile::tempdir().unwrap();
        let store = complete_store(cache.path());
        store.begin(&Groups::from([Group::Compilers, Group::Rocblas])).unwrap();
        assert_eq!(store.complete_groups(), None);
        assert!(store.recorded_groups().contains(&Group::Rocblas));
        assert_eq!(store.status(), "Package: hipcc\nStatus: install ok installed\n\n");
    }

    #[test]
    fn a_named_version_shares_the_default_folder_only_while_that_holds_it() {
        let cache = tempfile::tempdir().unwrap();
        let name = |major| Store::create(cache.path(), major).unwrap().folder.file_name().unwrap().to_owned();
        assert_eq!([None, Some(6)].map(name), ["private-rocm", "private-rocm-6"]);
        let runtime = Package::parse_all("Package: libamdhip64-dev\nVersion: 6.4.3-5");
        complete_store(cache.path()).finish(&runtime).unwrap();
        assert_eq!([None, Some(6), Some(7)].map(name), ["private-rocm", "private-rocm", "private-rocm-7"]);
    }

    #[test]
    fn a_root_deleted_by_hand_counts_as_empty() {
        let cache = tempfile::tempdir().unwrap();
        let store = complete_store(cache.path());
        fs::remove_dir_all(store.root()).unwrap();
        assert_eq!((store.complete_groups(), store.status()), (None, String::new()));
    }
}
