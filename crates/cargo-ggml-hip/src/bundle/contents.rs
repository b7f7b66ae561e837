//! The list of what a bundle holds, and of what it needs.

use super::runtime::{Part, Record};
use super::{CONTENTS, RUNTIME_DIR, elf};
use crate::engine::error::{IoContext, Result};
use crate::engine::files;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Writes the list into `dir`, which has the runtime's files, and returns its first part.
pub fn write(
    programs: &[PathBuf],
    parts: &[Part],
    licences: &BTreeMap<String, String>,
    record: &Record,
    dir: &Path,
) -> Result<String> {
    let size = |file: &Path| file.metadata().map(|metadata| metadata.len()).doing("read", file);
    let (mut rows, mut program_bytes, mut runtime_bytes) = (String::new(), 0, 0);
    let (mut glibc, mut system_libraries) = (0, BTreeSet::new());
    for program in programs {
        let (needs, bytes) = (elf::needs_of(program)?, size(program)?);
        (glibc, program_bytes) = (glibc.max(needs.glibc), program_bytes + bytes);
        system_libraries.extend(needs.libraries);
        rows += &format!("{bytes:>11}  {}\n", program.file_name().unwrap_or_default().display());
    }
    for name in files::names(dir, "**/*") {
        let (part, bytes) = (parts.iter().find(|part| part.name == name), size(&dir.join(&name))?);
        let licence = part.map(|part| licences.get(&part.owner).map_or("NOT FOUND", String::as_str));
        let licence = licence.map(|file| format!(" (licence: {file})")).unwrap_or_default();
        let unused = part.iter().flat_map(|part| &part.unused);
        let changes: String = unused.map(|(library, _)| format!(" (changed to load without {library})")).collect();
        let origin = part.filter(|part| part.is_renamed()).map(|part| format!(" (renamed from {})", part.owner));
        rows += &format!("{bytes:>11}  {RUNTIME_DIR}/{name}{licence}{}{changes}\n", origin.unwrap_or_default());
        runtime_bytes += bytes;
    }

    let megabytes = |bytes: u64| (bytes + 500_000) / 1_000_000;
    let [targets, hip, cpu, instructions] = ["targets", "hip", "cpu", "instructions"].map(|key| record.value(key));
    let mut others: String = system_libraries.iter().map(|name| format!(", {name}")).collect();
    others.extend((!instructions.is_empty()).then(|| format!(", and a CPU with {instructions}")));
    let summary = format!(
        "{} MB, of which {} MB are HIP {hip} and its libraries.\n\
         Chips: {targets}. CPU levels: {cpu}.\n\
         To start, it needs glibc 2.{glibc}{others}.\n\
         To use a GPU, it needs the amdgpu driver and glibc 2.{}. On an older glibc it uses the system's ROCm, or the CPU.",
        megabytes(program_bytes + runtime_bytes),
        megabytes(runtime_bytes),
        parts.iter().map(|part| part.glibc).fold(glibc, u64::max),
    );
    let note = "The libraries are changed to ask for the renamed ones, and their unique symbols are made weak.";
    files::write(&dir.join(CONTENTS), format!("{summary}\n{note}\n\n      bytes  file\n{rows}"))?;
    Ok(summary)
}
