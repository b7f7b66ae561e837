//! Takes whole pages out of the middle of a library's data. Every address stays, since the segment and the section that
//! held them become two each.

use super::Edit;
use object::elf::{PT_LOAD, PT_NOTE};
use object::read::elf::ElfFile64;
use object::{LittleEndian as LE, bytes_of, bytes_of_slice};
use std::ops::Range;

/// The edits of the headers, and in `to_append` the new section's. The caller then removes `hole`. `None` unless the
/// hole is in the last segment, the section headers end the file, and there is a note whose segment can give way.
pub fn edits(file: &ElfFile64<LE>, hole: Range<usize>, to_append: &mut Vec<u8>) -> Option<Vec<Edit>> {
    let (start, end, mut header) = (hole.start as u64, hole.end as u64, *file.elf_header());
    let mut segments = file.elf_program_headers().to_vec();
    let mut sections = Vec::from_iter(file.elf_section_table().iter().copied());
    let table = header.e_shoff.get(LE);
    if hole.is_empty() || table as usize + size_of_val(&sections[..]) != file.data().len() {
        return None;
    }

    segments.remove(segments.iter().position(|segment| segment.p_type.get(LE) == PT_NOTE)?);
    let last = segments.iter().rposition(|segment| segment.p_type.get(LE) == PT_LOAD)?;
    let (before, mut after) = (start.checked_sub(segments[last].p_offset.get(LE))?, segments[last]);
    let skipped = before + (end - start);
    [&mut after.p_vaddr, &mut after.p_paddr].into_iter().for_each(|it| it.set(LE, it.get(LE) + skipped));
    [&mut after.p_filesz, &mut after.p_memsz].into_iter().for_each(|it| it.set(LE, it.get(LE) - skipped));
    after.p_offset.set(LE, start);
    segments[last].p_filesz.set(LE, before);
    segments[last].p_memsz.set(LE, before);
    segments.insert(last + 1, after);

    // The part after the hole keeps the section's number, since the symbols are there.
    let data = sections.iter().rposition(|section| section.sh_offset.get(LE) <= start)?;
    let mut head = sections[data];
    let before = start - head.sh_offset.get(LE);
    head.sh_size.set(LE, before);
    let (tail, skipped) = (&mut sections[data], before + (end - start));
    tail.sh_addr.set(LE, tail.sh_addr.get(LE) + skipped);
    tail.sh_size.set(LE, tail.sh_size.get(LE) - skipped);
    tail.sh_offset.set(LE, end);
    sections[data..].iter_mut().for_each(|it| it.sh_offset.set(LE, it.sh_offset.get(LE) - (end - start)));

    *to_append = bytes_of(&head).into();
    header.e_shoff.set(LE, table - (end - start));
    header.e_shnum.set(LE, sections.len() as u16 + 1);
    Some(vec![
        (0, bytes_of(&header).into()),
        (header.e_phoff.get(LE) as usize, bytes_of_slice(&segments).into()),
        (table as usize, bytes_of_slice(&sections).into()),
    ])
}
