//! Finds ROCm's headers and shared libraries within the chosen install.

use super::super::error::{Error, Result, Warnings};
use super::super::files;
use super::super::targets::Target;
use super::install::Install;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, PartialEq)]
pub struct Library {
    pub name: &'static str,
    /// `libNAME.so` or, where the install has no such link, a versioned file.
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

pub fn library(
    install: &Install,
    name: &'static str,
    arch: &str,
    targets: &[Target],
    warnings: &Warnings,
) -> Result<Library> {
    let file_in = |dir: &Path| {
        let versions = files::matching(dir, &format!("lib{name}.so*")).into_iter().filter(|file| file.is_file());
        versions.min_by_key(|file| file.as_os_str().len())
    };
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
