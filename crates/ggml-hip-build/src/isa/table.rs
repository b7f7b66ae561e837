//! The table of what each kernel needs, from the compiler's assembly.

use crate::isa::kernels::{self, Kernel};
use crate::util::error::Result;
use crate::util::files;
use std::collections::BTreeSet;
use std::path::Path;

/// Each column's heading, and its key in the assembly's metadata.
const COLUMNS: &[(&str, &str)] = &[
    ("vgprs", ".vgpr_count"),
    ("agprs", ".agpr_count"),
    ("sgprs", ".sgpr_count"),
    ("lds_bytes", ".group_segment_fixed_size"),
    ("scratch_bytes", ".private_segment_fixed_size"),
    ("vgpr_spills", ".vgpr_spill_count"),
    ("sgpr_spills", ".sgpr_spill_count"),
];

/// One line for each kernel.
pub fn rows(file: &str, assembly: &str) -> Vec<String> {
    let row = |Kernel { name, fields, occupancy, .. }: Kernel| {
        let numbers = Vec::from_iter(COLUMNS.iter().map(|(_, key)| *fields.get(key).unwrap_or(&"0")));
        format!("{file}\t{}\t{}\t{name}", numbers.join("\t"), occupancy.unwrap_or("?"))
    };
    kernels::all(assembly).into_iter().map(row).collect()
}

/// Keeps the rows of files that an earlier dump wrote and this one passed over.
pub fn write(path: &Path, rows: &[String]) -> Result<()> {
    let file_of = |row: &str| row.split('\t').next().unwrap_or_default().to_string();
    let renewed: BTreeSet<String> = rows.iter().map(|row| file_of(row)).collect();
    let earlier = std::fs::read_to_string(path).unwrap_or_default();
    let kept = earlier.lines().skip(1).filter(|row| !renewed.contains(&file_of(row)));
    let mut all: Vec<&str> = kept.chain(rows.iter().map(String::as_str)).collect();
    all.sort_by_cached_key(|row| file_of(row));
    let headings: Vec<&str> = COLUMNS.iter().map(|column| column.0).collect();
    let body: String = all.iter().flat_map(|row| [row, "\n"]).collect();
    files::write(path, format!("file\t{}\toccupancy\tkernel\n{body}", headings.join("\t")))
}
