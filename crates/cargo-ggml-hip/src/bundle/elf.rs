//! What a program or library asks of the system that loads it, and how to make it ask for less.

use crate::engine::error::{Error, Result};
use crate::engine::files;
use crate::engine::system::numbers_in;
use object::elf::{DT_NEEDED, DT_SONAME, Dyn64, STB_GNU_UNIQUE, STB_WEAK};
use object::read::elf::{Dyn, ElfFile64};
use object::{Endianness, Object, ObjectSection, ObjectSymbol};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The parts of glibc, which belong to the system's loader and so cannot be shipped.
const C_LIBRARY: &[&str] = &["ld-linux", "libc.", "libm.", "libmvec.", "libdl.", "librt.", "libpthread.", "libutil."];

#[derive(Default)]
pub struct Needs {
    pub soname: Option<String>,
    /// Besides the C library.
    pub libraries: Vec<String>,
    /// N of the newest glibc 2.N that it names.
    pub glibc: u64,
    /// The libraries of which it names a symbol's version.
    pub versioned: Vec<String>,
}

pub fn needs_of(file: &Path) -> Result<Needs> {
    parse(&files::read(file)?).map_err(unreadable(file))
}

pub fn unreadable(file: &Path) -> impl Fn(object::Error) -> Error {
    move |error| Error::new(format!("cannot read {}: {error}", file.display()))
}

/// The content of `file`, changed to load without these libraries, each given by its name and its file. Their symbols
/// become optional, so it must never call them.
pub fn without(file: &Path, libraries: &[(String, PathBuf)]) -> Result<Vec<u8>> {
    let mut bytes = files::read(file)?;
    for (name, library) in libraries {
        let edits = edits_to_drop(&bytes, name, &files::read(library)?).map_err(unreadable(file))?;
        edits.into_iter().for_each(|(place, new)| bytes[place..][..new.len()].copy_from_slice(&new));
    }
    Ok(bytes)
}

/// Gives libraries other names of the same length, wherever the file has one as its own or asks for one. The loader
/// takes a library that the process has for any other of that name, and binds a unique symbol across all libraries, so
/// those become weak ones.
pub fn rename(bytes: &mut [u8], names: &[(&str, &str)]) -> object::Result<()> {
    let file = ElfFile64::<Endianness>::parse(&*bytes)?;
    let (start, size) = file.section_by_name(".dynstr").and_then(|section| section.file_range()).unwrap_or_default();
    let unique = file.dynamic_symbols().map(|symbol| symbol.elf_symbol()).filter(|it| it.st_bind() == STB_GNU_UNIQUE);
    let place_of = |item: *const u8| item.addr() - bytes.as_ptr().addr();
    let edits = Vec::from_iter(unique.map(|entry| (place_of(&entry.st_info), STB_WEAK << 4 | entry.st_type())));
    edits.into_iter().for_each(|(place, info)| bytes[place] = info);
    for text in bytes[start as usize..][..size as usize].split_mut(|byte| *byte == 0) {
        if let Some((_, new)) = names.iter().find(|(old, _)| old.as_bytes() == text) {
            text.copy_from_slice(new.as_bytes());
        }
    }
    Ok(())
}

fn edits_to_drop(bytes: &[u8], name: &str, library: &[u8]) -> object::Result<Vec<(usize, Vec<u8>)>> {
    let (file, library) = (ElfFile64::<Endianness>::parse(bytes)?, ElfFile64::<Endianness>::parse(library)?);
    let (endian, sections, mut edits) = (file.endian(), file.elf_section_table(), Vec::new());
    let place_of = |item: *const u8| item.addr() - bytes.as_ptr().addr();
    let theirs = library.dynamic_symbols().filter(|symbol| !symbol.is_undefined()).map(|symbol| symbol.name_bytes());
    let theirs: BTreeSet<&[u8]> = theirs.collect::<object::Result<_>>()?;
    for symbol in file.dynamic_symbols().filter(ObjectSymbol::is_undefined) {
        if theirs.contains(symbol.name_bytes()?) {
            let entry = symbol.elf_symbol();
            edits.push((place_of(&entry.st_info), vec![STB_WEAK << 4 | entry.st_type()]));
        }
    }
    if let Some((entries, strings)) = sections.dynamic(endian, bytes)? {
        let strings = sections.strings(endian, bytes, strings)?;
        let is_it = |entry: &&Dyn64<_>| {
            entry.tag32(endian) == Some(DT_NEEDED) && entry.string(endian, strings) == Ok(name.as_bytes())
        };
        // The later entries move up, and the last, which ends the list, is then there twice.
        let rest = entries.iter().filter(|entry| !is_it(entry)).flat_map(object::bytes_of).copied();
        edits.push((place_of(entries.as_ptr().cast()), rest.collect()));
    }
    Ok(edits)
}

fn parse(bytes: &[u8]) -> object::Result<Needs> {
    let file = ElfFile64::<Endianness>::parse(bytes)?;
    let (endian, sections, mut needs) = (file.endian(), file.elf_section_table(), Needs::default());
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let Some((entries, strings)) = sections.dynamic(endian, bytes)? else { return Ok(needs) };
    let strings = sections.strings(endian, bytes, strings)?;
    for entry in entries {
        match entry.tag32(endian) {
            Some(DT_SONAME) => needs.soname = Some(text(entry.string(endian, strings)?)),
            Some(DT_NEEDED) => needs.libraries.push(text(entry.string(endian, strings)?)),
            _ => {}
        }
    }
    needs.libraries.retain(|name| !C_LIBRARY.iter().any(|start| name.starts_with(start)));
    for library in sections.gnu_verneed(endian, bytes)?.into_iter().flat_map(|(libraries, _)| libraries) {
        let (library, versions) = library?;
        needs.versioned.push(text(library.file(endian, strings)?));
        for version in versions {
            let name = text(version?.name(endian, strings)?);
            if let (true, [2, minor, ..]) = (name.starts_with("GLIBC_2"), &numbers_in(name.as_ref())[..]) {
                needs.glibc = needs.glibc.max(*minor);
            }
        }
    }
    Ok(needs)
}
