//! What a program or library asks of the system that loads it.

use crate::engine::error::{Error, Result};
use crate::engine::files;
use crate::engine::system::numbers_in;
use object::Endianness;
use object::elf::{DT_NEEDED, DT_SONAME};
use object::read::elf::{Dyn, ElfFile64};
use std::path::Path;

/// The parts of glibc, which belong to the system's loader and so cannot be shipped.
const C_LIBRARY: &[&str] = &["ld-linux", "libc.", "libm.", "libmvec.", "libdl.", "librt.", "libpthread.", "libutil."];

#[derive(Default)]
pub struct Needs {
    pub soname: Option<String>,
    /// Besides the C library.
    pub libraries: Vec<String>,
    /// N of the newest glibc 2.N that it names.
    pub glibc: u64,
}

pub fn needs_of(file: &Path) -> Result<Needs> {
    parse(&files::read(file)?).map_err(|error| Error::new(format!("cannot read {}: {error}", file.display())))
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
        for version in library?.1 {
            let name = text(version?.name(endian, strings)?);
            if let (true, [2, minor, ..]) = (name.starts_with("GLIBC_2"), &numbers_in(name.as_ref())[..]) {
                needs.glibc = needs.glibc.max(*minor);
            }
        }
    }
    Ok(needs)
}
