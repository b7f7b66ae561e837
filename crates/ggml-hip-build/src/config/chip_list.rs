//! Reads a list of chips as people type it, or paste it from rocminfo or a CMake command.

use crate::config::target::Target;
use crate::util::env::list_items;
use crate::util::error::{Error, Result, nearest};
use ggml_hip_devices::chips::{CHIPS, Chip, Family};

#[derive(Debug, Clone, PartialEq)]
pub enum Request {
    Auto,
    None,
    Items(Vec<Item>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    Target(Target),
    /// As many of these chips as the compiler and the system support.
    Group(String, Vec<&'static Chip>),
    Native,
}

const KEYWORDS: &[&str] = &["all", "native", "none", "auto"];

/// What surrounds a chip's name in pasted text.
const PREFIXES: &[&str] = &[
    "--offload-arch=",
    "--amdgpu-target=",
    "-d",
    "gpu_targets=",
    "amdgpu_targets=",
    "ggml_hip_archs=",
    "cmake_hip_architectures=",
    "name:",
    "hipv4-",
    "amdgcn-amd-amdhsa--",
];

/// `rocm_agent_enumerator` lists the CPU under this name.
const CPU_AGENT: &str = "gfx000";

/// LLVM's generic targets. ggml picks its code paths by the real chip, so code built for these gives NaN.
const GENERIC: &[(&str, &[Family])] = &[
    ("gfx9-generic", &[Family::Gcn]),
    ("gfx10-1-generic", &[Family::Rdna1]),
    ("gfx10-3-generic", &[Family::Rdna2]),
    ("gfx11-generic", &[Family::Rdna3, Family::Rdna3_5]),
    ("gfx12-generic", &[Family::Rdna4]),
];

/// `origin` names the variable, for errors.
pub fn parse(text: &str, origin: &str) -> Result<Request> {
    let items = list_items(text);
    let mut words: Vec<&str> = items.iter().map(|item| strip_pasted(item)).collect();
    words.retain(|word| !word.is_empty() && *word != CPU_AGENT);
    words.dedup();
    match words[..] {
        [] => Err(Error::new(format!("{origin}: {text:?} names no chip")).fix(valid_names())),
        ["auto"] => Ok(Request::Auto),
        ["none"] => Ok(Request::None),
        _ => words.iter().map(|word| item(word, text, origin)).collect::<Result<_>>().map(Request::Items),
    }
}

fn strip_pasted(word: &str) -> &str {
    PREFIXES.iter().fold(word, |word, prefix| word.strip_prefix(prefix).unwrap_or(word))
}

pub fn family_group(family: Family) -> Item {
    group(family.name(), |chip| chip.family == family)
}

fn group(name: &str, belongs: impl Fn(&Chip) -> bool) -> Item {
    Item::Group(name.into(), CHIPS.iter().filter(|chip| chip.in_groups && belongs(chip)).collect())
}

fn item(word: &str, whole_text: &str, origin: &str) -> Result<Item> {
    let mut parts = word.split(':');
    let name = parts.next().unwrap_or_default();
    if let Some(chip) = chip_named(name) {
        return Target::with_features(chip, parts, origin).map(Item::Target);
    }
    // rocminfo prints features after generic names too; code for plain chips runs in every mode.
    if let Some((_, families)) = GENERIC.iter().find(|(generic, _)| *generic == name) {
        return Ok(group(name, |chip| families.contains(&chip.family)));
    }
    if name == "gfx9-4-generic" {
        return Ok(group(name, |chip| chip.family == Family::Cdna && chip.version().1 >= 4));
    }
    if let Some(family) = Family::ALL.iter().find(|family| family.name() == word.replace(['-', '_'], ".")) {
        return Ok(family_group(*family));
    }
    // AMD's pip packages are named gfx110X-all, gfx94X-dcgpu and so on.
    if let Some(stem) = word.split('-').next().and_then(|name| name.strip_suffix('x')) {
        let in_series = |chip: &Chip| chip.name.len() == stem.len() + 1 && chip.name.starts_with(stem);
        if CHIPS.iter().any(in_series) {
            return Ok(group(word, in_series));
        }
    }
    match word {
        "all" => Ok(group(word, |_| true)),
        "native" => Ok(Item::Native),
        "auto" | "none" => {
            Err(Error::new(format!("{origin}: `{word}` cannot be part of a list")).fix("use it alone, or remove it"))
        }
        _ => Err(unknown(name, whole_text, origin)),
    }
}

/// Takes `gfx1103`, `1103` and `11.0.3`.
fn chip_named(name: &str) -> Option<&'static Chip> {
    let numbers: Option<Vec<u32>> = name.split('.').map(|number| number.parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[major, minor, stepping]) => Chip::find(&Chip::name_of_version(major, minor, stepping)?),
        _ => Chip::find(name).or_else(|| Chip::find(&format!("gfx{name}"))),
    }
}

fn unknown(word: &str, whole_text: &str, origin: &str) -> Error {
    let squeezed = |text: &str| text.to_lowercase().replace("rx", "").replace(|c: char| !c.is_alphanumeric(), "");
    let products = CHIPS.iter().flat_map(|chip| chip.products.iter().map(move |product| (*product, chip.name)));
    let named = products.filter(|(product, _)| squeezed(whole_text).ends_with(&squeezed(product)));
    let names: Vec<&str> = CHIPS.iter().map(|chip| chip.name).chain(group_names()).collect();
    let hint = match (named.max_by_key(|(product, _)| product.len()), nearest(word, &names)) {
        (Some((product, chip)), _) => format!(" The chip in {product} is {chip}."),
        (None, _) if word.starts_with("sm_") => " For NVIDIA's chips, set HIP_PLATFORM=nvidia.".into(),
        (None, Some(name)) => format!(" Did you mean {name}?"),
        (None, None) => String::new(),
    };
    Error::new(format!("{origin}: {word:?} is not a chip that ggml supports.{hint}")).fix(valid_names())
}

fn group_names() -> impl Iterator<Item = &'static str> {
    Family::ALL.iter().map(|family| family.name()).chain(KEYWORDS.iter().copied())
}

fn valid_names() -> String {
    let chips: Vec<_> = CHIPS.iter().map(|chip| chip.name).collect();
    format!("use {}, or chips from: {}", group_names().collect::<Vec<_>>().join(", "), chips.join(", "))
}
