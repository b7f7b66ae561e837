//! A private ROCm: Debian's packages unpacked in the user's cache, and entered through a mount namespace.
//!
//! Nothing is installed on the host and no package script runs, so set-up needs no privileges.

mod apt;
mod bubblewrap;
mod disk;
mod entry;
mod environment;
mod host;
mod mirror;
mod namespace;
mod packages;
mod setup;
mod store;
mod unpack;
mod view;

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use entry::Entry;
use packages::{Group, Groups};
use store::Store;

/// What the root must hold besides the compilers.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// hipBLAS and rocBLAS.
    pub rocblas: bool,
    /// CMake, Ninja, ccache and sccache.
    pub test_tools: bool,
}

/// A complete root that this user can enter.
pub struct PrivateRocm {
    store: Store,
    groups: Groups,
    entry: Entry,
}

impl PrivateRocm {
    /// Sets up (or completes) the root under `cache_dir`, saying first how large it is.
    pub fn ensure(cache_dir: &Path, needs: Needs) -> Result<PrivateRocm, String> {
        // Before any download: a root that cannot be entered is of no use.
        let entry = Entry::detect()?;
        let store = Store::create(cache_dir)?;
        let wanted = packages::groups_for(needs, host::cargo_is_the_distributions());
        let groups = match store.complete_groups() {
            Some(groups) if groups.is_superset(&wanted) => groups,
            _ => setup::install(&store, wanted, entry)?,
        };
        Ok(PrivateRocm { store, groups, entry })
    }

    /// The root if it is already set up and can be entered; changes nothing.
    pub fn existing(cache_dir: &Path) -> Option<PrivateRocm> {
        let store = Store::open(cache_dir)?;
        let groups = store.complete_groups()?;
        Some(PrivateRocm { store, groups, entry: Entry::detect().ok()? })
    }

    pub fn has_rocblas(&self) -> bool {
        self.groups.contains(&Group::Rocblas)
    }

    /// `program`, looked up and run inside the root; the caller adds arguments and variables.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        self.entry.command(&self.store.root(), program.as_ref())
    }
}

/// For `map_err`: names what could not be done to which file.
fn cannot(action: &str, path: &Path) -> impl FnOnce(std::io::Error) -> String {
    move |error| format!("cannot {action} {}: {error}", path.display())
}

/// Runs a tool and returns what it printed; a failure carries its own words.
fn output_of(command: &mut Command) -> Result<String, String> {
    let tool = command.get_program().display().to_string();
    let output = command.env("LC_ALL", "C").output().map_err(|error| format!("cannot run {tool}: {error}"))?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    if output.status.success() {
        return Ok(stdout.into_owned());
    }
    let printed = format!("{stdout}{}", String::from_utf8_lossy(&output.stderr));
    let lines: Vec<&str> = printed.lines().collect();
    Err(format!("{tool} failed ({}):\n{}", output.status, lines[lines.len().saturating_sub(15)..].join("\n")))
}
