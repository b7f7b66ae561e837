//! What a program or library asks of the system that loads it, and the edits that make a library fit to ship. No edit
//! moves what is loaded, so packaging tools can still strip and patch the result.

mod hole;

use crate::engine::error::{Error, Result};
use crate::engine::files;
use crate::engine::system::numbers_in;
use object::elf::{
    DT_NEEDED, DT_NULL, DT_RPATH, DT_RUNPATH, DT_SONAME, FileHeader64, SHF_ALLOC, STB_GNU_UNIQUE, STB_WEAK,
    SectionHeader64,
};
use object::read::elf::{Dyn, ElfFile64, SectionHeader};
use object::{LittleEndian as LE, Object, ObjectSection, ObjectSymbol, SectionIndex};
use std::ops::Range;
use std::path::Path;

/// The parts of glibc, which belong to the system's loader and so cannot be shipped.
const C_LIBRARY: &[&str] = &["ld-linux", "libc.", "libm.", "libmvec.", "libdl.", "librt.", "libpthread.", "libutil."];

/// How the names of ROCm's own libraries go on after `lib`.
const ROCMS: &[&str] = &["amd_comgr", "amdhip", "hip", "hsa", "roc", "rccl"];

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
    let (sections, mut needs) = (*ElfFile64::<LE>::parse(bytes)?.elf_section_table(), Needs::default());
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let Some((entries, strings)) = sections.dynamic(LE, bytes)? else { return Ok(needs) };
    let strings = sections.strings(LE, bytes, strings)?;
    for entry in entries {
        match entry.tag32(LE) {
            Some(DT_SONAME) => needs.soname = Some(text(entry.string(LE, strings)?)),
            Some(DT_NEEDED) => needs.libraries.push(text(entry.string(LE, strings)?)),
            _ => {}
        }
    }
    needs.libraries.retain(|name| !C_LIBRARY.iter().any(|start| name.starts_with(start)));
    for library in sections.gnu_verneed(LE, bytes)?.into_iter().flat_map(|(libraries, _)| libraries) {
        for version in library?.1 {
            needs.glibc = needs.glibc.max(glibc_in(version?.name(LE, strings)?).unwrap_or(0));
        }
    }
    Ok(needs)
}

/// N of a version `GLIBC_2.N`.
fn glibc_in(version: &[u8]) -> Option<u64> {
    numbers_in(str::from_utf8(version.strip_prefix(b"GLIBC_2.")?).ok()?.as_ref()).first().copied()
}

/// The name under which we ship a library. The loader gives a library that a process has to whatever asks for that name
/// later, so our libdrm or libstdc++ would also go to Mesa, which may need the system's newer one.
pub fn private_name(library: &str) -> String {
    match library.strip_prefix("lib") {
        Some(rest) if !ROCMS.iter().any(|start| rest.starts_with(start)) => format!("own{rest}"),
        _ => library.into(),
    }
}

/// Bytes to put at an offset.
type Edit = (usize, Vec<u8>);

pub struct Library {
    name: String,
    pub bytes: Vec<u8>,
    changes: Vec<String>,
}

impl Library {
    pub fn new(name: &str, bytes: Vec<u8>) -> Library {
        Library { name: name.into(), bytes, changes: Vec::new() }
    }

    /// For a bundle's list.
    pub fn changes(&self) -> String {
        let renamed = (private_name(&self.name) != self.name).then(|| format!(" (renamed from {})", self.name));
        let changed = (!self.changes.is_empty()).then(|| format!(" (changed: {})", self.changes.join("; ")));
        String::from_iter([renamed, changed].into_iter().flatten())
    }

    /// `find` gets the file, and what gives the offset of anything in it.
    fn edit(
        &mut self,
        change: &str,
        find: impl FnOnce(&ElfFile64<LE>, &dyn Fn(*const u8) -> usize) -> object::Result<Vec<Edit>>,
    ) -> Result<()> {
        let edits =
            ElfFile64::parse(&*self.bytes).and_then(|file| find(&file, &|it| it.addr() - self.bytes.as_ptr().addr()));
        let edits = edits.map_err(|error| Error::new(format!("cannot read {}: {error}", self.name)))?;
        self.changes.extend((!edits.is_empty()).then(|| change.into()));
        edits.into_iter().for_each(|(place, new)| self.bytes[place..][..new.len()].copy_from_slice(&new));
        Ok(())
    }

    /// Makes it one of a folder of `all`, which neither takes from the rest of the process nor gives to it.
    pub fn make_private(&mut self, all: &[String]) -> Result<()> {
        self.edit("uses the private names of libraries", |file, place_of| {
            let texts = section(file, ".dynstr")?.split(|byte| *byte == 0);
            let renamed = |text: &[u8]| {
                let name = all.iter().find(|name| name.as_bytes() == text)?;
                (private_name(name) != *name).then(|| (place_of(text.as_ptr()), private_name(name).into()))
            };
            Ok(texts.filter_map(renamed).collect())
        })?;
        // The loader binds a unique symbol across all libraries, so two copies of libstdc++ would share their state.
        self.edit("has weak symbols for its unique ones", |file, place_of| {
            let unique = file.elf_dynamic_symbol_table().iter().filter(|symbol| symbol.st_bind() == STB_GNU_UNIQUE);
            Ok(unique.map(|symbol| (place_of(&symbol.st_info), vec![STB_WEAK << 4 | symbol.st_type()])).collect())
        })?;
        self.edit("has its folder as its run path", run_path_edits)
    }

    /// glibc 2.38 has `strtol` and its like a second time, as `__isoc23_strtol`, for binary numbers such as `0b1`.
    /// Where nothing else is of that version, the older functions serve.
    pub fn drop_c23_imports(&mut self) -> Result<()> {
        self.edit("needs no glibc 2.38", |file, place_of| {
            let (sections, symbols, bytes) = (file.elf_section_table(), file.elf_dynamic_symbol_table(), file.data());
            let (Some((needs, _)), Some(versions)) = (sections.gnu_verneed(LE, bytes)?, sections.versions(LE, bytes)?)
            else {
                return Ok(Vec::new());
            };
            let (mut edits, prefix) = (Vec::new(), "__isoc23_");
            for need in needs {
                let named = need?.1.map(|it| it.and_then(|it| Ok((glibc_in(it.name(LE, symbols.strings())?), it))));
                let named: Vec<_> = named.collect::<object::Result<_>>()?;
                let oldest = named.iter().min_by_key(|(minor, _)| minor.unwrap_or(u64::MAX));
                let (Some((_, newer)), Some((_, oldest))) = (named.iter().find(|it| it.0 == Some(38)), oldest) else {
                    continue;
                };
                let is_of_it = |index| versions.version_index(LE, index).index() == newer.vna_other.get(LE);
                for symbol in file.dynamic_symbols().filter(|symbol| is_of_it(symbol.index())) {
                    if !symbol.name()?.starts_with(prefix) {
                        return Ok(Vec::new());
                    }
                    let name = &symbol.elf_symbol().st_name;
                    edits.push((
                        place_of(std::ptr::from_ref(name).cast()),
                        (name.get(LE) + prefix.len() as u32).to_le_bytes().into(),
                    ));
                }
                let renamed = object::elf::Vernaux { vna_name: oldest.vna_name, vna_hash: oldest.vna_hash, ..**newer };
                edits.push((place_of(std::ptr::from_ref(*newer).cast()), object::bytes_of(&renamed).into()));
            }
            Ok(edits)
        })
    }

    /// Leaves out what is not loaded, such as debugging information, where it all follows what is.
    pub fn strip(&mut self) -> Result<()> {
        let mut tail = Vec::new();
        self.edit("is stripped", |file, place_of| {
            let (header, sections) = (file.elf_header(), file.elf_section_table());
            let is_loaded = |section: &&SectionHeader64<LE>| section.sh_flags.get(LE) & u64::from(SHF_ALLOC) != 0;
            let kept = 1 + sections.iter().skip(1).take_while(is_loaded).count();
            if sections.iter().skip(kept).any(|it| is_loaded(&it)) || file.section_by_name(".symtab").is_none() {
                return Ok(Vec::new());
            }
            let segments = file.elf_program_headers().iter();
            let end = segments.map(|it| it.p_offset.get(LE) + it.p_filesz.get(LE)).max().unwrap_or(0);
            let mut names = *sections.section(SectionIndex(header.e_shstrndx.get(LE).into()))?;
            let mut bytes = [&file.data()[..end as usize], names.data(LE, file.data())?].concat();
            bytes.resize(bytes.len().next_multiple_of(8), 0);
            let mut header = *header;
            header.e_shoff.set(LE, bytes.len() as u64);
            header.e_shstrndx.set(LE, kept as u16);
            header.e_shnum.set(LE, kept as u16 + 1);
            names.sh_offset.set(LE, end);
            bytes.extend(sections.iter().take(kept).chain([&names]).flat_map(object::bytes_of));
            tail = bytes;
            Ok(vec![(place_of(file.data().as_ptr()), object::bytes_of(&header).into())])
        })?;
        let header = size_of::<FileHeader64<LE>>();
        self.bytes.splice(if tail.is_empty() { 0..0 } else { header..self.bytes.len() }, tail.into_iter().skip(header));
        Ok(())
    }

    /// Puts `new`, which must be no longer, for each file name that ends with `old`.
    pub fn replace_file_name(&mut self, old: &str, new: &str) -> Result<()> {
        self.edit(&format!("opens {new} in place of {old}"), |file, place_of| {
            let found =
                section(file, ".rodata")?.split(|byte| *byte == 0).filter(|text| text.ends_with(old.as_bytes()));
            Ok(found.map(|text| (place_of(text.as_ptr()), format!("{new}\0").into())).collect())
        })
    }

    /// HIP's library holds two for hipRTC, which are most of its size and which only `__hipGetPCH` reads.
    pub fn drop_precompiled_headers(&mut self) -> Result<()> {
        let (mut hole, mut added_section) = (0..0, Vec::new());
        self.edit("lacks hipRTC's precompiled headers", |file, place_of| {
            let (data, page) = (section(file, ".data")?, 4096);
            let headers = precompiled_headers(data);
            let start = (place_of(data.as_ptr()) + headers.start).next_multiple_of(page);
            hole = start..start.max((place_of(data.as_ptr()) + headers.end) / page * page);
            Ok(hole::edits(file, hole.clone(), &mut added_section).unwrap_or_default())
        })?;
        if !added_section.is_empty() {
            self.bytes.drain(hole);
            self.bytes.extend(added_section);
        }
        Ok(())
    }
}

/// Where they lie, one after the other. Each starts with its magic, and is followed by its length.
fn precompiled_headers(data: &[u8]) -> Range<usize> {
    let words = data.as_chunks::<4>().0;
    let start = words.iter().position(|word| word == b"CPCH").unwrap_or(words.len());
    let mut end = start;
    while words.get(end) == Some(b"CPCH") {
        let is_length =
            |(index, word): (usize, &[u8; 4])| index > 1 << 18 && u32::from_le_bytes(*word) as usize == 4 * index;
        let Some(length) = words[end..].iter().enumerate().position(is_length) else { break };
        end += length + 1;
    }
    4 * start..4 * end
}

/// The section with a library's strings.
pub fn constants(library: &[u8]) -> Result<&[u8]> {
    let found = ElfFile64::parse(library).and_then(|file| section(&file, ".rodata"));
    found.map_err(|error| Error::new(format!("cannot read a library: {error}")))
}

fn section<'a>(file: &ElfFile64<'a, LE>, name: &str) -> object::Result<&'a [u8]> {
    file.section_by_name(name).map_or(Ok(&[]), |section| section.data())
}

/// GNU's linker leaves spare entries in the dynamic section. The path takes the end of the name of the profiler's hook,
/// which every library looks for and none needs.
fn run_path_edits(file: &ElfFile64<LE>, place_of: &dyn Fn(*const u8) -> usize) -> object::Result<Vec<Edit>> {
    let (entries, _) = file.elf_section_table().dynamic(LE, file.data())?.unwrap_or((&[], SectionIndex(0)));
    let has_one = entries.iter().any(|entry| matches!(entry.tag32(LE), Some(DT_RPATH | DT_RUNPATH)));
    let spare = entries.windows(2).find(|pair| pair[0].tag32(LE) == Some(DT_NULL)).filter(|_| !has_one);
    let strings = section(file, ".dynstr")?;
    let hook = strings.split(|byte| *byte == 0).find(|text| *text == b"__gmon_start__");
    let (Some(spare), Some(hook), path) = (spare, hook, "$ORIGIN") else { return Ok(Vec::new()) };
    let place = place_of(hook.as_ptr()) + hook.len() - path.len();
    let entry = [u64::from(DT_RUNPATH), (place - place_of(strings.as_ptr())) as u64].map(u64::to_le_bytes);
    Ok(vec![(place, path.into()), (place_of(spare.as_ptr().cast()), entry.concat())])
}
