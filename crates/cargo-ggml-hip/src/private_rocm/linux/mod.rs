//! Sets up the root, which is the folder that the packages are unpacked in, and runs commands inside it.

/// Returns an error with this formatted message.
macro_rules! bail {
    ($($message:tt)*) => { return Err(crate::engine::error::Error::new(format!($($message)*))) };
}

mod apt;
mod bubblewrap;
mod build_machine;
mod entry;
mod environment;
mod mirror;
pub mod namespace;
mod packages;
mod removal;
mod setup;
mod store;
mod unpack;
pub mod view;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Needs;
use crate::engine::env::Env;
use crate::engine::error::{IoContext, Result};
use crate::mirrors::DEBIAN;
use crate::offline;
use crate::pinned::pins::Pin;
use entry::Entry;
use packages::{Group, Groups};
use store::Store;

/// A complete root that this user can enter.
pub struct PrivateRocm {
    store: Store,
    groups: Groups,
    entry: Entry,
}

impl PrivateRocm {
    /// Sets up (or completes) the root under `cache_dir`, saying first how large it is.
    pub fn ensure(env: &Env, cache_dir: &Path, needs: Needs) -> Result<PrivateRocm> {
        // This comes before any download, because a root that cannot be entered is of no use.
        let entry = Entry::detect()?;
        let store = Store::create(cache_dir, needs.major)?;
        let wanted = packages::groups_for(needs, build_machine::cargo_is_the_distributions());
        let groups = match store.complete_groups() {
            Some(groups) if groups.is_superset(&wanted) && store.holds(needs.packages) => groups,
            _ => {
                offline::allow_download_of("the private ROCm", env)?;
                setup::install(&store, needs, wanted, entry)?
            }
        };
        Ok(PrivateRocm { store, groups, entry })
    }

    /// The root if it is already set up and can be entered; changes nothing.
    pub fn existing(cache_dir: &Path) -> Option<PrivateRocm> {
        let store = Store::open(cache_dir)?;
        let groups = store.complete_groups()?;
        Some(PrivateRocm { store, groups, entry: Entry::detect().ok()? })
    }

    /// Tells it from those of other versions.
    pub fn name(&self) -> &OsStr {
        self.store.folder.file_name().expect("a store lies in the cache")
    }

    /// The folder whose `usr` its commands see.
    pub fn root(&self) -> PathBuf {
        self.store.root()
    }

    pub fn has_rocblas(&self) -> bool {
        self.groups.contains(&Group::Rocblas)
    }

    /// `program`, looked up and run inside the root; the caller adds arguments and variables.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        self.entry.command(&self.store.root(), program.as_ref())
    }
}

/// These packages of Debian testing, as its signed index has them now. apt keeps its state in `scratch`.
pub fn look_up(names: &[String], scratch: &Path) -> Result<Vec<Pin>> {
    build_machine::check_tools()?;
    let pin = |package: &packages::Package| Pin {
        name: package.name().into(),
        bytes: package.download_bytes(),
        sha256: package.field("SHA256").into(),
        addresses: vec![format!("{}/{}", DEBIAN.address, package.field("Filename"))],
    };
    Ok(apt::Apt::with_index(scratch, None)?.describe(names)?.iter().map(pin).collect())
}

/// Returns a tool's standard output alone, so that it can be parsed. A failure carries the tool's last lines.
fn output_of(command: &mut Command) -> Result<String> {
    let output = command.env("LC_ALL", "C").output().doing("run", command.get_program().as_ref())?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    if output.status.success() {
        return Ok(stdout.into_owned());
    }
    let printed = format!("{stdout}{}", String::from_utf8_lossy(&output.stderr));
    let lines: Vec<&str> = printed.lines().collect();
    let last_lines = lines[lines.len().saturating_sub(15)..].join("\n");
    bail!("{} failed ({}):\n{last_lines}", command.get_program().display(), output.status)
}
