//! Finds ROCm's headers and shared libraries within the chosen install.

use crate::config::platform::Platform;
use crate::config::target::Target;
use crate::toolchain::rocm::install::Install;
use crate::util::error::{Error, Result, Warnings};
use crate::util::files;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, PartialEq)]
pub struct Library {
    pub name: &'static str,
    /// `libNAME.so`; a versioned file where the install has no such link; on Windows, an import library.
    pub file: PathBuf,
}

impl Library {
    pub fn dir(&self) -> &Path {
        self.file.parent().expect("found within a folder")
    }
}

pub fn include_dir(install: &Install, header: &str) -> Result<PathBuf> {
    let dirs = || install.prefixes.iter().map(|prefix| prefix.join("include"));
    dirs().find(|dir| dir.join(header).is_file()).ok_or_else(|| {
        Error::new(format!("the header {header} was not found"))
            .tried(dirs().map(|dir| dir.join(header).display().to_string()))
    })
}

pub fn shared_library_in(dir: &Path, name: &str) -> Option<PathBuf> {
    let versions = files::matching(dir, &format!("lib{name}.so*")).into_iter().filter(|file| file.is_file());
    versions.min_by_key(|file| file.as_os_str().len())
}

/// The HIP SDK names some as MSVC does and some as MinGW does. Every linker reads both.
fn import_library(install: &Install, name: &'static str) -> Result<Library> {
    let names = [format!("{name}.lib"), format!("lib{name}.dll.a")];
    let places = || install.prefixes.iter().flat_map(|prefix| names.iter().map(|file| prefix.join("lib").join(file)));
    places().find(|file| file.is_file()).map(|file| Library { name, file }).ok_or_else(|| {
        Error::new(format!("the library {name}.lib was not found"))
            .tried(places().map(|file| file.display().to_string()))
    })
}

pub fn library(
    install: &Install,
    name: &'static str,
    platform: &Platform,
    targets: &[Target],
    warnings: &Warnings,
) -> Result<Library> {
    if platform.is_windows() {
        return import_library(install, name);
    }
    let (arch, file_in) = (platform.arch(), |dir: &Path| shared_library_in(dir, name));
    let mut tried = Vec::new();
    for prefix in &install.prefixes {
        let general = ["lib64".into(), format!("lib/{arch}-linux-gnu"), "lib".into()].map(|dir| prefix.join(dir));
        let general_file = general.iter().find_map(|dir| file_in(dir));
        // Fedora builds rocBLAS once for each family, and some chips, in folders of their own.
        let file_for = |target: &Target| {
            let folders = [target.chip.name.into(), format!("gfx{}", target.chip.version().0)];
            let special = folders.iter().find_map(|folder| file_in(&prefix.join(format!("lib64/rocm/{folder}/lib"))));
            special.or(general_file.clone())
        };
        let mut found = targets.iter().filter_map(file_for);
        let Some(first) = found.next() else {
            tried.extend(general.iter().map(|dir| dir.join(format!("lib{name}.so"))));
            continue;
        };
        if found.all(|file| file == first) {
            return Ok(Library { name, file: first });
        }
        let file = general_file.unwrap_or(first);
        warnings.add(format!("no one lib{name} serves all these chips; linking {}", file.display()));
        return Ok(Library { name, file });
    }
    Err(Error::new(format!("the library lib{name}.so was not found")).tried(tried.iter().map(|path| path.display())))
}
