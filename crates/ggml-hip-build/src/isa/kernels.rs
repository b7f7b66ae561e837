//! What a file of assembly says about each of its kernels.

use std::collections::BTreeMap;

pub struct Kernel<'a> {
    pub name: &'a str,
    /// Its own keys in the metadata, such as `.vgpr_count`.
    pub fields: BTreeMap<&'a str, &'a str>,
    /// The bytes that a launch passes. Those that HIP adds after them depend on the code, and bind no caller.
    pub argument_size: u64,
    /// What the descriptor tells the GPU, whatever the metadata says.
    pub has_waves_of_32: bool,
    /// Waves for each SIMD. The metadata lacks it; a comment after each kernel has it.
    pub occupancy: Option<&'a str>,
    /// A kernel that is never launched has no end, only a trap.
    pub only_traps: bool,
}

/// The kernels that have both a descriptor and metadata, in the order of the latter. HIP can launch no other.
pub fn all(assembly: &str) -> Vec<Kernel<'_>> {
    let (code, metadata) = assembly.rsplit_once("\namdhsa.kernels:").unwrap_or((assembly, ""));
    let (mut kernels, mut can_end) = (Vec::<Kernel>::new(), false);
    for line in code.lines() {
        let (statement, comment) = line.split_once(';').unwrap_or((line, ""));
        let mut words = statement.split_whitespace();
        match (words.next(), words.next(), kernels.last_mut()) {
            (Some(".amdhsa_kernel"), Some(name), _) => kernels.push(Kernel {
                name,
                fields: BTreeMap::new(),
                argument_size: 0,
                has_waves_of_32: false,
                occupancy: None,
                only_traps: !std::mem::take(&mut can_end),
            }),
            (Some(".amdhsa_wavefront_size32"), value, Some(kernel)) => kernel.has_waves_of_32 = value == Some("1"),
            (None, _, Some(kernel)) => kernel.occupancy = kernel.occupancy.or(comment.strip_prefix(" Occupancy: ")),
            _ => can_end |= statement.to_lowercase().contains("s_endpgm"),
        }
    }
    let mut by_name = BTreeMap::from_iter(kernels.into_iter().map(|kernel| (kernel.name, kernel)));
    let complete = |entry| {
        // A kernel's arguments are indented further, and have keys of the same names.
        let fields = fields_of(str::lines(entry).filter(|line| !line.starts_with("     ")));
        let kernel = by_name.remove(fields.get(".symbol")?.strip_suffix(".kd")?)?;
        let argument_size = str::split(entry, "\n      - ").filter_map(end_of_argument).max().unwrap_or(0);
        Some(Kernel { fields, argument_size, ..kernel })
    };
    metadata.split("\n  - ").filter_map(complete).collect()
}

fn fields_of<'a>(lines: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, &'a str> {
    lines.filter_map(|line| line.split_once(':')).map(|(key, value)| (key.trim(), value.trim())).collect()
}

fn end_of_argument(text: &str) -> Option<u64> {
    let fields = fields_of(text.lines());
    let number = |key| fields.get(key)?.parse::<u32>().ok().map(u64::from);
    fields.get(".value_kind").filter(|kind| !kind.starts_with("hidden"))?;
    Some(number(".offset")? + number(".size")?)
}
