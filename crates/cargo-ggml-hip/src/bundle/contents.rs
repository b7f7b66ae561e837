//! The list of what a bundle holds, and of what it needs.

use super::record::Record;
use super::{RUNTIME_DIR, windows};
use crate::elf;
use crate::engine::error::{IoContext, Result};
use crate::engine::files;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

/// A program looks into `rocm` only if this is there.
pub const CONTENTS: &str = "rocm/CONTENTS.txt";
const HEADING: &str = "\n\n      bytes  file\n";

/// What the list says of each library after its name, by that name. It starts with `(licence: `.
pub type Notes = BTreeMap<String, String>;

fn size(file: &Path) -> Result<u64> {
    file.metadata().map(|metadata| metadata.len()).doing("read", file)
}

/// What the bundle in `dir` is, and needs.
pub fn summary(dir: &Path, record: &Record) -> Result<String> {
    if record.is_for_windows() {
        let bytes = files::names(dir, "**/*").iter().map(|name| size(&dir.join(name))).sum::<Result<u64>>()?;
        return Ok(windows::summary(bytes, record));
    }
    let (mut program_bytes, mut runtime_bytes, mut glibc, mut glibc_for_gpu) = (0, 0, 0, 0);
    let mut system_libraries = BTreeSet::new();
    for name in files::names(dir, "**/*") {
        let file = dir.join(&name);
        if name.contains('/') {
            runtime_bytes += size(&file)?;
            if file.parent() == Some(&dir.join(RUNTIME_DIR)) && name.contains(".so") {
                glibc_for_gpu = glibc_for_gpu.max(elf::needs_of(&file)?.glibc);
            }
        } else {
            let needs = elf::needs_of(&file)?;
            (glibc, program_bytes) = (glibc.max(needs.glibc), program_bytes + size(&file)?);
            system_libraries.extend(needs.libraries);
        }
    }
    let megabytes = |bytes: u64| (bytes + 500_000) / 1_000_000;
    let [targets, hip, cpu, instructions] = ["targets", "hip", "cpu", "instructions"].map(|key| record.value(key));
    let mut others: String = system_libraries.iter().map(|name| format!(", {name}")).collect();
    others.extend((!instructions.is_empty()).then(|| format!(", and a CPU with {instructions}")));
    Ok(format!(
        "{} MB, of which {} MB are HIP {hip} and its libraries.\n\
         Chips: {targets}. CPU levels: {cpu}.\n\
         To start, it needs glibc 2.{glibc}{others}.\n\
         To use a GPU, it needs the amdgpu driver and glibc 2.{}. On an older glibc it uses the system's ROCm, or the CPU.",
        megabytes(program_bytes + runtime_bytes),
        megabytes(runtime_bytes),
        glibc.max(glibc_for_gpu),
    ))
}

/// Lists every file in `dir`, the programs first.
pub fn write(dir: &Path, summary: &str, notes: &Notes) -> Result<()> {
    let (mut names, mut list) = (files::names(dir, "**/*"), format!("{summary}{HEADING}"));
    names.sort_by_key(|name| name.contains('/'));
    for name in names {
        let note = notes.get(&name).map(|note| format!(" {note}")).unwrap_or_default();
        list += &format!("{:>11}  {name}{note}\n", size(&dir.join(&name))?);
    }
    files::write(&dir.join(CONTENTS), list)
}

/// The size of each file that a list names within its bundle, or `None` for any other text.
pub fn files_in(list: &[u8]) -> Option<BTreeMap<String, u64>> {
    let list = String::from_utf8_lossy(list).replace('\r', "");
    let rows = list.split_once(HEADING)?.1.lines().filter_map(|row| {
        let (size, rest) = row.trim_start().split_once("  ")?;
        let name = rest.split_once(" (licence: ").filter(|_| rest.contains('/')).map_or(rest, |(name, _)| name);
        let is_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        Some((name.into(), size.parse().ok().filter(|_| is_inside)?))
    });
    Some(rows.collect())
}
