//! The runtime of a bundle from the pinned toolchain: its portable HIP, and copy kernels for the built chips.

use super::RUNTIME_DIR;
use super::contents::Notes;
use super::record::Record;
use crate::engine::error::Result;
use crate::engine::files;
use crate::portable_runtime::copy_kernels::{self, Compiler, Mode, Sources};
use crate::portable_runtime::{HIP, NOTES};
use std::path::Path;

pub fn write(runtime: &Path, record: &Record, bundle: &Path) -> Result<Notes> {
    let dir = bundle.join(RUNTIME_DIR);
    for name in files::names(runtime, "**/*").iter().filter(|it| *it != NOTES && !it.starts_with(copy_kernels::DIR)) {
        files::copy(&runtime.join(name), &dir.join(name))?;
    }
    let modes = Vec::from_iter(record.chips().into_iter().flat_map(Mode::all_of));
    let compiler = Compiler { clang: record.value("clang").as_ref(), bitcode: record.value("bitcode").as_ref() };
    compiler.write(&Sources::of(&files::read(&runtime.join(HIP))?)?, &modes, &dir)?;
    let notes = String::from_utf8_lossy(&files::read(&runtime.join(NOTES))?).into_owned();
    let libraries = notes.lines().filter_map(|line| line.split_once('\t')).map(|(name, note)| (name.into(), note));
    let kernels = modes.iter().map(|mode| (mode.file(), "(licence: licences/libamdhip64)"));
    Ok(libraries.chain(kernels).map(|(name, note)| (format!("{RUNTIME_DIR}/{name}"), note.into())).collect())
}
