//! Finds each library's licence among the documents of its package.

use super::record::Record;
use super::sources::Sources;
use crate::engine::error::Result;
use crate::engine::files;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Packages that are not named after their library, in Debian, Fedora, Arch and AMD's own ROCm.
const OTHER_NAMES: &[(&str, &[&str])] = &[
    ("amdhip", &["hip", "rocmhip", "hipruntimeamd"]),
    ("amdcomgr", &["comgr", "rocmcomgr"]),
    ("hsaruntime", &["rocr", "hsarocr", "rocmruntime"]),
    ("drmamdgpu", &["drm"]),
    ("elf", &["elfutilslibelf"]),
    ("gccs", &["gcc", "gcclibs"]),
    ("stdc", &["gcc", "gcclibs"]),
    ("numa", &["numactl", "numactllibs"]),
    ("tinfo", &["ncurses", "ncursesbase"]),
    ("z", &["zlib", "zlibg", "zlibng"]),
];

/// Debian's notices name the long licences by this path.
const COMMON: &str = "/usr/share/common-licenses/";

/// Copies them to `dir/licences`, and returns the file for each library that has one.
pub fn copy(libraries: &[String], record: &Record, sources: &Sources, dir: &Path) -> Result<BTreeMap<String, String>> {
    let mut texts = files::Contents::new();
    let install = Path::new(record.value("amdhip64")).ancestors().skip(2).take(2);
    let shares: BTreeSet<PathBuf> =
        install.chain(["/usr".as_ref()]).map(|prefix| sources.path(prefix.join("share"))).collect();
    let packages: Vec<PathBuf> = shares
        .iter()
        .flat_map(|share| ["doc/*", "licenses/*"].map(|pattern| files::matching(share, pattern)))
        .flatten()
        .collect();

    let mut found = BTreeMap::new();
    for library in libraries {
        let name = library.split(".so").next().unwrap_or_default();
        let is_its =
            |package: &&PathBuf| is_package_of(&package.file_name().unwrap_or_default().to_string_lossy(), name);
        let documents = |package: &PathBuf| {
            ["copyright", "LICEN[CS]E*", "COPYING*"].map(|it| files::matching(package, it)).concat()
        };
        let notices = packages.iter().filter(is_its).map(documents).find(|notices| !notices.is_empty());
        let Some(notices) = notices else {
            eprintln!("warning: no licence was found for {library}; add it before you hand the bundle out");
            continue;
        };
        let text = notices.iter().map(|file| files::read(file)).collect::<Result<Vec<_>>>()?.join(&b'\n');
        for rest in String::from_utf8_lossy(&text).split(COMMON).skip(1) {
            let common = rest.split(|c: char| !c.is_alphanumeric() && !"-.".contains(c)).next().unwrap_or_default();
            let common = common.trim_end_matches('.');
            let text = std::fs::read(sources.path(format!("{COMMON}{common}")));
            texts.extend(text.ok().map(|text| (format!("common-licenses/{common}"), text)));
        }
        texts.insert(name.into(), text);
        found.insert(library.clone(), format!("licences/{name}"));
    }
    files::mirror(&texts, &dir.join("licences"))?;
    Ok(found)
}

fn is_package_of(package: &str, library: &str) -> bool {
    // Digits are versions, but for those that make the name.
    let essence = |name: &str| match name.to_lowercase().trim_start_matches("lib").trim_end_matches("t64") {
        name if name.starts_with("z3") => "z3".to_owned(),
        name => name.replace(|c: char| !c.is_ascii_alphabetic(), ""),
    };
    let (package, library) = (essence(package), essence(library));
    package == library || OTHER_NAMES.iter().any(|(name, others)| *name == library && others.contains(&&*package))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_is_matched_with_its_package() {
        let pairs = [("libelf1t64", "libelf"), ("zlib1g", "libz"), ("libllvm21", "libLLVM"), ("libz3-4", "libz3")];
        assert!(
            pairs.into_iter().chain([("hip", "libamdhip64")]).all(|(package, library)| is_package_of(package, library))
        );
        let strangers = [("libz3-4", "libz"), ("zlib1g", "libz3"), ("libzstd1", "libz"), ("libdrm-amdgpu1", "libdrm")];
        assert!(!strangers.into_iter().any(|(package, library)| is_package_of(package, library)));
    }
}
