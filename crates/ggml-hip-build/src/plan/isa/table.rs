//! The table of what each kernel needs, from the compiler's assembly.

use crate::util::error::Result;
use crate::util::files;
use std::collections::{BTreeMap, BTreeSet};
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
    let (code, metadata) = assembly.rsplit_once("\namdhsa.kernels:").unwrap_or((assembly, ""));
    let occupancies = occupancies(code);
    let row = |entry: &str| {
        // A kernel's arguments are indented further, and have keys of the same names.
        let own = entry.lines().filter(|line| !line.starts_with("     "));
        let fields: BTreeMap<&str, &str> = own.filter_map(|line| line.trim().split_once(':')).collect();
        let name = fields.get(".name")?.trim();
        let numbers: Vec<&str> =
            COLUMNS.iter().map(|(_, key)| fields.get(key).map_or("0", |text| text.trim())).collect();
        Some(format!("{file}\t{}\t{}\t{name}", numbers.join("\t"), occupancies.get(name).unwrap_or(&"?")))
    };
    metadata.split("\n  - ").filter_map(row).collect()
}

/// Waves for each SIMD. The metadata lacks it; a comment after each kernel has it.
fn occupancies(code: &str) -> BTreeMap<&str, &str> {
    let after_kernel = |text| {
        let mut lines = str::lines(text);
        Some((lines.next()?.trim(), lines.find_map(|line| line.strip_prefix("; Occupancy: "))?))
    };
    code.split("\t.amdhsa_kernel ").skip(1).filter_map(after_kernel).collect()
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
