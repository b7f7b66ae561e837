//! Compares two compiles of the same files, kernel by kernel.

use crate::code_objects::CodeObject;
use ggml_hip_devices::chips::{Chip, Family};
use object::{Object, ObjectSection, ObjectSymbol};
use std::collections::BTreeMap;

/// Where a kernel descriptor says how far away its code is, which depends on the file's layout.
const ENTRY_OFFSET: std::ops::Range<usize> = 16..24;

/// RDNA gives every wave all scalar registers. The compiler still fills in this field, and the assembler does not.
const UNUSED_SGPR_COUNT: [u8; 2] = [0xc0, 0x03];

#[derive(Debug, Default)]
pub struct Comparison {
    /// The same instructions and descriptor.
    pub identical: usize,
    /// The same, but for the distance from the code to the file's constants or functions.
    pub relocated: usize,
    /// Given a trivial body or left out by us. `dispatch` proves that ggml never launches those.
    pub pruned: usize,
    /// Has a barrier that the other lacks, as our repairs of races add one.
    pub repaired: usize,
    /// Different, or in only one of the two.
    pub different: Vec<String>,
}

impl Comparison {
    pub fn add(&mut self, other: Comparison) {
        self.identical += other.identical;
        self.relocated += other.relocated;
        self.pruned += other.pruned;
        self.repaired += other.repaired;
        self.different.extend(other.different);
    }
}

/// Each kernel's code and descriptor, once for each file that holds a copy.
fn copies_by_name(objects: &[CodeObject]) -> BTreeMap<String, Vec<Compiled<'_>>> {
    let mut copies = BTreeMap::<_, Vec<_>>::new();
    for object in objects {
        let mut descriptors = descriptors(object);
        for (name, code) in object.kernels() {
            copies.entry(name.clone()).or_default().push((code, descriptors.remove(&name)));
        }
    }
    copies
}

type Compiled<'a> = (&'a [u8], Option<Vec<u8>>);

/// Both are for one chip. Each of our copies of a kernel must be the same as one of theirs.
pub fn compare(ours: &[CodeObject], theirs: &[CodeObject]) -> Comparison {
    let (ours, theirs) = (copies_by_name(ours), copies_by_name(theirs));
    let mut comparison = Comparison::default();
    // Pruning leaves stubs for sizes that do not exist, which no CPU-side code names.
    let added = ours.iter().filter(|(name, _)| !theirs.contains_key(*name));
    let may_be_pruned = |name: &str| name.contains("mul_mat_") || name.contains("flash_attn");
    let added = added.filter(|(name, copies)| !(may_be_pruned(name) && is_stub(copies[0].0)));
    comparison.different.extend(added.map(|(name, _)| name.clone()));
    for (name, theirs) in theirs {
        let copies = ours.get(&name).map_or(&[][..], Vec::as_slice);
        let all_match = |is_same: &dyn Fn(&[u8], &[u8]) -> bool| {
            let fits = |copy: &Compiled| theirs.iter().any(|their| copy.1 == their.1 && is_same(copy.0, their.0));
            !copies.is_empty() && copies.iter().all(fits)
        };
        if all_match(&|ours, theirs| ours == theirs) {
            comparison.identical += 1;
        } else if all_match(&|ours, theirs| without_distances(ours) == without_distances(theirs)) {
            comparison.relocated += 1;
        } else if may_be_pruned(&name) && copies.iter().all(|(code, _)| is_stub(code)) {
            comparison.pruned += 1;
        } else if !copies.is_empty() && copies.iter().all(|(code, _)| barriers(code) > barriers(theirs[0].0)) {
            comparison.repaired += 1;
        } else {
            comparison.different.push(name);
        }
    }
    comparison
}

/// Too short to do more than call ggml's "no device code" message.
pub fn is_stub(code: &[u8]) -> bool {
    code.len() < 200
}

fn barriers(code: &[u8]) -> usize {
    // `s_barrier` up to RDNA2 and on RDNA3, and RDNA4's wait for one.
    let is_barrier = |word: &&[u8; 4]| [0xbf8a_0000, 0xbfbd_0000, 0xbf94_ffff].contains(&u32::from_le_bytes(**word));
    code.as_chunks().0.iter().filter(is_barrier).count()
}

/// Each kernel's registers, memory and modes.
fn descriptors(object: &CodeObject) -> BTreeMap<String, Vec<u8>> {
    let Ok(file) = object::File::parse(&*object.elf) else { return BTreeMap::new() };
    let found = file.symbols().filter_map(|symbol| {
        let name = symbol.name().ok()?.strip_suffix(".kd")?;
        let section = file.section_by_index(symbol.section_index()?).ok()?;
        let mut bytes = section.data_range(symbol.address(), symbol.size()).ok()??.to_vec();
        bytes.get_mut(ENTRY_OFFSET)?.fill(0);
        if Chip::find(&object.target)?.family >= Family::Rdna1 {
            bytes.get_mut(48..50)?.iter_mut().zip(UNUSED_SGPR_COUNT).for_each(|(byte, bits)| *byte &= !bits);
        }
        Some((name.to_string(), bytes))
    });
    found.collect()
}

/// Code takes an address with `s_getpc_b64`, and then adds a literal distance with `s_add_u32`.
fn without_distances(code: &[u8]) -> Vec<u32> {
    // The opcode is 0x1c up to CDNA, 0x1f on RDNA1 and 2, and 0x47 later.
    let reads_counter = |word: &u32| word >> 23 == 0x17d && [0x1c00, 0x1f00, 0x4700].contains(&(word & 0xffff));
    let adds_literal = |word: u32| word >> 23 == 0x100 && word >> 8 & 0xff == 0xff;
    let mut words: Vec<u32> = code.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes)).collect();
    for index in 1..words.len() {
        // A wait or a sign extension may stand between the two.
        if adds_literal(words[index - 1]) && words[index.saturating_sub(5)..index].iter().any(reads_counter) {
            words[index] = 0;
        }
    }
    words
}
