//! Reads the device code out of a linked program, a library or an object.

use crate::engine::error::{Error, Result};
use crate::engine::files;
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";

/// One source file's code for one chip.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct CodeObject {
    pub target: String,
    pub elf: Vec<u8>,
}

pub fn in_file(path: &Path) -> Result<Vec<CodeObject>> {
    let malformed = || Error::new(format!("the device code in {} is malformed", path.display()));
    let section = fat_binary(path)?;
    let mut rest = &section[..];
    let mut found = Vec::new();
    // Bundles are aligned with zeros.
    while let Some(start) = rest.iter().position(|byte| *byte != 0) {
        let length = read_bundle(&rest[start..], &mut found).ok_or_else(malformed)?;
        rest = rest.get(start + length..).ok_or_else(malformed)?;
    }
    Ok(found)
}

/// The section that holds all device code; empty if there is none.
pub fn fat_binary(path: &Path) -> Result<Vec<u8>> {
    let bytes = files::read(path)?;
    let unreadable = |error| Error::new(format!("cannot read {}: {error}", path.display()));
    let file = object::File::parse(&*bytes).map_err(unreadable)?;
    // A Windows image keeps eight letters of a section's name.
    file.section_by_name(".hip_fatbin")
        .or_else(|| file.section_by_name(".hip_fat"))
        .map_or(Ok(Vec::new()), |section| section.data().map(Vec::from).map_err(unreadable))
}

/// Returns the bundle's length.
pub fn read_bundle(bytes: &[u8], found: &mut Vec<CodeObject>) -> Option<usize> {
    if let Some(mut header) = bytes.strip_prefix(COMPRESSED_MAGIC) {
        let (version, method) = (number(&mut header, 2)?, number(&mut header, 2)?);
        let width = if version == 2 { 4 } else { 8 };
        let length = number(&mut header, width)?;
        // The uncompressed size and a hash follow.
        let packed = bytes.get(bytes.len() - header.len() + width + 8..length)?;
        let mut unpacked = Vec::new();
        match method {
            0 => unpacked = miniz_oxide::inflate::decompress_to_vec_zlib(packed).ok()?,
            _ => drop(ruzstd::decoding::StreamingDecoder::new(packed).ok()?.read_to_end(&mut unpacked).ok()?),
        }
        return read_bundle(&unpacked, found).map(|_| length);
    }
    let mut header = bytes.strip_prefix(BUNDLE_MAGIC)?;
    let mut end = 0;
    for _ in 0..number(&mut header, 8)? {
        let (offset, size, id_length) = (number(&mut header, 8)?, number(&mut header, 8)?, number(&mut header, 8)?);
        let id = str::from_utf8(header.split_off(..id_length)?).ok()?;
        let elf = bytes.get(offset..offset.checked_add(size)?)?;
        found
            .extend(id.split_once("amdhsa--").map(|(_, target)| CodeObject { target: target.into(), elf: elf.into() }));
        end = end.max(offset + size);
    }
    Some(end.max(bytes.len() - header.len()))
}

fn number(bytes: &mut &[u8], width: usize) -> Option<usize> {
    Some(bytes.split_off(..width)?.iter().rev().fold(0, |value, byte| value << 8 | usize::from(*byte)))
}

impl CodeObject {
    /// Each kernel's machine code, by symbol.
    pub fn kernels(&self) -> BTreeMap<String, &[u8]> {
        let Ok(file) = object::File::parse(&*self.elf) else { return BTreeMap::new() };
        let descriptors: std::collections::BTreeSet<&str> =
            file.symbols().filter_map(|symbol| symbol.name().ok()?.strip_suffix(".kd")).collect();
        let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
        let code = functions.filter_map(|symbol| {
            let name = symbol.name().ok().filter(|name| descriptors.contains(name))?;
            let section = file.section_by_index(symbol.section_index()?).ok()?;
            Some((name.to_string(), section.data_range(symbol.address(), symbol.size()).ok()??))
        });
        code.collect()
    }
}
