//! Chips that are aliases of one instruction set, so that one compile serves them all.
//! `docs/performance.md` has the proof.

use crate::config::settings::Settings;
use crate::config::target::Target;
use crate::ggml::tree::{BACKEND_DIR, Tree};
use crate::toolchain::rocm::Rocm;
use crate::util::error::{Error, Result};
use crate::util::files;
use ggml_hip_devices::chips::Chip;

/// Chips that LLVM gives the same features, or ones that differ only for images.
struct Aliases {
    /// The first is compiled. Each has its number in ELF's flags.
    chips: &'static [(&'static str, u8)],
    /// A later compiler may yet learn of a fault in one of the newer chips, which the probe's kernel need not meet.
    newest_clang: u64,
}

const GROUPS: [Aliases; 3] = [
    Aliases {
        chips: &[
            ("gfx1030", 0x36),
            ("gfx1031", 0x37),
            ("gfx1032", 0x38),
            ("gfx1033", 0x39),
            ("gfx1034", 0x3e),
            ("gfx1035", 0x3d),
            ("gfx1036", 0x45),
        ],
        newest_clang: u64::MAX,
    },
    Aliases { chips: &[("gfx1150", 0x43), ("gfx1152", 0x55), ("gfx1153", 0x58)], newest_clang: 22 },
    Aliases { chips: &[("gfx1200", 0x48), ("gfx1201", 0x4e)], newest_clang: 22 },
];
const MACHINE_OFFSET: usize = 48;

/// Which groups share their code in a build. By default none does.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Sharing([bool; GROUPS.len()]);

impl Sharing {
    /// Every group that has an alias among the targets, unless something may treat its chips differently.
    pub fn possible(settings: &Settings, tree: &Tree, rocm: &Rocm) -> Sharing {
        Sharing(GROUPS.map(|group| {
            rocm.targets.iter().any(|target| group.has_alias(target.chip.name))
                && rocm.compiler.major() <= group.newest_clang
                && are_treated_alike(&group.names(), settings, tree, rocm)
        }))
    }

    /// The chip that is compiled in this one's place, if any.
    pub fn original_of(self, target: &Target) -> Option<Target> {
        let (group, _) = GROUPS.iter().zip(self.0).find(|(group, on)| *on && group.has_alias(target.chip.name))?;
        Some(Target::of(Chip::find(group.chips[0].0).expect("it is in the table of chips")))
    }
}

impl Aliases {
    fn has_alias(&self, chip: &str) -> bool {
        self.chips[1..].iter().any(|(name, _)| *name == chip)
    }

    fn names(&self) -> Vec<&'static str> {
        self.chips.iter().map(|(name, _)| *name).collect()
    }
}

/// Whether the user's flags, ggml and ROCm's headers all have the same to say for these chips.
pub fn are_treated_alike(chips: &[&str], settings: &Settings, tree: &Tree, rocm: &Rocm) -> bool {
    let headers = files::matching(&rocm.install.root, "include/hip/**/*.h");
    let mut headers = headers.iter().filter_map(|header| std::fs::read_to_string(header).ok());
    let names_one = |flag: &String| chips.iter().any(|name| flag.contains(name));
    !settings.flags.for_hip().any(|flag| names_one(flag) || flag.starts_with("-include"))
        && !tree.texts(BACKEND_DIR).any(|(_, text)| tells_apart(text, chips))
        && !headers.any(|text| tells_apart(&text, chips))
}

/// A source treats the chips alike only if each condition that asks for one of them asks for any of them.
fn tells_apart(source: &str, chips: &[&str]) -> bool {
    let spellings = Vec::from_iter(chips.iter().flat_map(|name| [format!("__{name}__"), format!("\"{name}")]));
    let asks_for_one = |text: &str| spellings.iter().any(|spelling| text.contains(spelling));
    let asks_for_any = |text: &str| {
        chips.iter().all(|name| text.contains(&format!("defined __{name}__"))) && !text.contains(['&', '!'])
    };
    if !asks_for_one(source) {
        return false;
    }
    // Without the brackets of each `defined`, those that are left enclose whole conditions.
    let source = source.replace('\r', "").replace("\\\n", "").replace("defined(__", "defined __").replace("__)", "__");
    source.split(['\n', '(', ')']).any(|condition| asks_for_one(condition) && !asks_for_any(condition))
}

/// A code object names its chip twice: in the ELF header, and in the metadata.
pub fn relabel(original: &[u8], alias: &str) -> Result<Vec<u8>> {
    let Aliases { chips, .. } =
        GROUPS.iter().find(|group| group.has_alias(alias)).expect("only aliases are relabelled");
    let (from, from_machine) = chips[0];
    let &(to, to_machine) = chips.iter().find(|(name, _)| *name == alias).expect("the group has it");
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
    fn a_condition_must_ask_for_all_chips_of_a_group_or_none() {
        for (condition, expected) in [
            ("defined(__gfx1100__)", false),
            ("(defined(__gfx942__) || defined(__gfx1200__) || \\\r\n defined(__gfx1201__)) && DEVICE", false),
            ("defined(__gfx1200__)", true),
            ("__gfx1200__ || __gfx1201__ == 2", true),
            ("defined(__gfx1200__) || defined(__gfx1201__) && DEVICE", true),
            ("!defined(__gfx1200__) || defined(__gfx1201__)", true),
            ("(defined(__gfx1200__) && A) || defined(__gfx1201__)", true),
            ("processor_is(\"gfx1201\")", true),
        ] {
            assert_eq!(tells_apart(&format!("#if {condition}\n"), &GROUPS[2].names()), expected, "{condition}");
        }
    }

    #[test]
    #[cfg(unix)]
    fn our_own_device_code_tells_no_aliases_apart() {
        for (name, content) in crate::plan::native::files().iter().filter(|(name, _)| !name.contains("/runtime/")) {
            let twins = [vec!["gfx1100", "gfx1101"], vec!["gfx1102", "gfx1103"]];
            let mut groups = GROUPS.iter().map(Aliases::names).chain(twins);
            assert!(!groups.any(|chips| tells_apart(&String::from_utf8_lossy(content), &chips)), "{name}");
        }
    }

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
