//! Chips that are aliases of one instruction set, so that one compile serves them all.
//! `docs/performance.md` has the proof.

use crate::config::settings::Settings;
use crate::config::target::Target;
use crate::ggml::tree::{BACKEND_DIR, Tree};
use crate::toolchain::rocm::Rocm;
use crate::util::error::{Error, Result};
use crate::util::files;
use ggml_hip_devices::chips::Chip;

/// LLVM gives all RDNA2 chips one set of features. The first is compiled; each has its number in ELF's flags.
const RDNA2: &[(&str, u8)] = &[
    ("gfx1030", 0x36),
    ("gfx1031", 0x37),
    ("gfx1032", 0x38),
    ("gfx1033", 0x39),
    ("gfx1034", 0x3e),
    ("gfx1035", 0x3d),
    ("gfx1036", 0x45),
];
const SERIES: &str = "gfx103";
const MACHINE_OFFSET: usize = 48;

/// The chip that is compiled in this one's place, if any.
pub fn original_of(target: &Target) -> Option<Target> {
    let is_alias = RDNA2[1..].iter().any(|(name, _)| *name == target.chip.name);
    is_alias.then(|| Target::of(Chip::find(RDNA2[0].0).expect("it is in the table of chips")))
}

/// Whether the user's flags, this ggml or this ROCm's headers may treat the aliases differently.
pub fn may_be_told_apart(settings: &Settings, tree: &Tree, rocm: &Rocm) -> bool {
    let headers = files::matching(&rocm.install.root, "include/hip/**/*.h");
    let mentions = |text: &str| text.contains(SERIES);
    settings.flags.for_hip().any(|flag| mentions(flag) || flag.starts_with("-include"))
        || tree.texts(BACKEND_DIR).any(|(_, text)| tells_apart(text))
        || headers.iter().filter_map(|header| std::fs::read_to_string(header).ok()).any(|text| mentions(&text))
}

/// A source treats them alike only if each line that asks for one of them asks for any of them.
pub fn tells_apart(source: &str) -> bool {
    let asks_for_any = |line: &str| {
        RDNA2.iter().all(|(name, _)| line.contains(&format!("defined(__{name}__)"))) && !line.contains(['&', '!'])
    };
    let macro_start = format!("__{SERIES}");
    source.contains(&macro_start)
        && source
            .replace("\r", "")
            .replace("\\\n", "")
            .lines()
            .any(|line| line.contains(&macro_start) && !asks_for_any(line))
}

/// A code object names its chip twice: in the ELF header, and in the metadata.
pub fn relabel(original: &[u8], alias: &str) -> Result<Vec<u8>> {
    let (from, from_machine) = RDNA2[0];
    let &(to, to_machine) = RDNA2.iter().find(|(name, _)| *name == alias).expect("only aliases are relabelled");
    // How clang spells the chip there: up to version 22, in 23, and from 24.
    let labels = |chip: &str| {
        let number = format!("{}.{}", &chip[3..5], &chip[5..]);
        ["amdgcn-amd-amdhsa-".into(), "amdgcn-amd-amdhsa-unknown".into(), format!("amdgpu{number}-amd-amdhsa-unknown")]
            .map(|triple| format!("{triple}-{chip}"))
    };
    let mut pairs = labels(from).into_iter().zip(labels(to));
    let mut object = original.to_vec();
    match (object.get(MACHINE_OFFSET), pairs.find_map(|(old, new)| Some((find(original, old.as_bytes())?, new)))) {
        (Some(machine), Some((place, label))) if *machine == from_machine => {
            object[MACHINE_OFFSET] = to_machine;
            object[place..][..label.len()].copy_from_slice(label.as_bytes());
            Ok(object)
        }
        _ => {
            Err(Error::new(format!("a code object for {from} is not labelled as expected")).fix("set GGML_HIP_PLAIN=1"))
        }
    }
}

fn find(bytes: &[u8], part: &[u8]) -> Option<usize> {
    (0..bytes.len()).find(|&place| bytes[place] == part[0] && bytes[place..].starts_with(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_clangs_label_is_changed() {
        let object = |machine, label: &str| [&[0; MACHINE_OFFSET][..], &[machine], label.as_bytes()].concat();
        for (old, new) in [
            ("amdgcn-amd-amdhsa--gfx1030", "amdgcn-amd-amdhsa--gfx1034"),
            ("amdgcn-amd-amdhsa-unknown-gfx1030", "amdgcn-amd-amdhsa-unknown-gfx1034"),
            ("amdgpu10.30-amd-amdhsa-unknown-gfx1030", "amdgpu10.34-amd-amdhsa-unknown-gfx1034"),
        ] {
            assert_eq!(relabel(&object(0x36, old), "gfx1034").unwrap(), object(0x3e, new));
        }
        assert!(relabel(&object(0x36, "gfx1030"), "gfx1034").is_err());
    }
}
