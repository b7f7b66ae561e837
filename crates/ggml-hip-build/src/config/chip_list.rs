//! Reads a list of chips as people type it, or paste it from a tool's output, a download's name or a CMake command.

use crate::config::products;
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
    "device-",
    "name:",
    "hipv4-",
    ISA_PREFIX,
];
const ISA_PREFIX: &str = "amdgcn-amd-amdhsa--";

/// What rocminfo, rocm-smi, amd-smi, lscpu and vulkaninfo print beside a chip or a product. `#` stands for a number,
/// and `*` for any word.
const LABELS: &[&[&str]] = &[
    &["gpu", "#", ":"],
    &["gpu:", "#"],
    &["gfx", "version:"],
    &["target_graphics_version:"],
    &["marketing", "name:"],
    &["market_name:"],
    &["card", "series:"],
    &["model", "name:"],
    &["model", "name", ":"],
    &["radv", "*"],
];

/// AMD's downloads call these `igpu`, the chips of CDNA `dcgpu`, and the rest `dgpu`.
const INTEGRATED: &[&str] = &["gfx90c", "gfx1033", "gfx1035", "gfx1036", "gfx1103", "gfx115"];

/// Series that LLVM knows and ggml does not, so that they are no misspellings.
const UNSUPPORTED: &[&str] = &["gfx60", "gfx70", "gfx80", "gfx81", "gfx117", "gfx125", "gfx131"];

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
    let mut words = without_phrases(&items);
    // Beside each chip, rocminfo lists the generic target that it also runs.
    if words.iter().any(|word| Chip::find(strip_pasted(word)).is_some()) {
        words.retain(|word| !(word.starts_with(ISA_PREFIX) && word.contains("-generic")));
    }
    words.iter_mut().for_each(|word| *word = strip_pasted(word));
    words.retain(|word| !word.is_empty() && *word != CPU_AGENT);
    words.dedup();
    match words[..] {
        [] => Err(Error::new(format!("{origin}: {text:?} names no chip")).fix(valid_names())),
        ["auto"] => Ok(Request::Auto),
        ["none"] => Ok(Request::None),
        _ => words.iter().map(|word| item(word, text, origin)).collect::<Result<_>>().map(Request::Items),
    }
}

/// Drops each label, and puts its chip for each product.
fn without_phrases(mut items: &[String]) -> Vec<&str> {
    let fits =
        |(word, item): (&&str, &String)| word == item || *word == "*" || (*word == "#" && item.parse::<u8>().is_ok());
    let mut words = Vec::new();
    while let Some(first) = items.first() {
        let label = LABELS.iter().find(|label| label.len() <= items.len() && label.iter().zip(items).all(fits));
        let (word, length) = match (label, products::at_start_of(items)) {
            (Some(label), _) => (None, label.len()),
            (None, Some((chip, length))) => (Some(chip.name), length),
            (None, None) => (Some(first.as_str()), 1),
        };
        words.extend(word);
        items = &items[length..];
    }
    words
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
    if let Some(download) = download_named(word) {
        return Ok(download);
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

/// Takes `gfx110x`, `gfx110x-igpu`, `gfx950-dcgpu` and `dgpu-all`.
fn download_named(word: &str) -> Option<Item> {
    let (series, kind) = match word.split_once('-') {
        Some((kind @ ("igpu" | "dgpu" | "dcgpu"), "all")) => (None, kind),
        Some((series, kind)) => (Some(series), kind),
        None => (Some(word), "all"),
    };
    let kind_of = |chip: &Chip| match chip.family {
        Family::Cdna => "dcgpu",
        _ if INTEGRATED.iter().any(|start| chip.name.starts_with(start)) => "igpu",
        _ => "dgpu",
    };
    let in_series = |chip: &Chip, series: &str| {
        series == chip.name || series.strip_suffix('x') == Some(&chip.name[..chip.name.len() - 1])
    };
    let belongs =
        |chip: &Chip| series.is_none_or(|series| in_series(chip, series)) && ["all", kind_of(chip)].contains(&kind);
    CHIPS.iter().any(|chip| chip.in_groups && belongs(chip)).then(|| group(word, belongs))
}

/// Takes `gfx1103`, `1103`, `11.0.3`, and the `gfx11003` that rocm-smi prints in some releases.
fn chip_named(name: &str) -> Option<&'static Chip> {
    let numbers: Option<Vec<u32>> = name.split('.').map(|number| number.parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[major, minor, stepping]) => Chip::find(&Chip::name_of_version(major, minor, stepping)?),
        _ => Chip::find(name).or_else(|| Chip::find(&format!("gfx{name}"))).or_else(|| {
            CHIPS
                .iter()
                .find(|chip| matches!(chip.version(), (major, 0, step) if name == format!("gfx{major}0{step:02}")))
        }),
    }
}

fn unknown(word: &str, whole_text: &str, origin: &str) -> Error {
    if products::is_brand(word) || products::is_processor_brand(word) {
        return Error::new(format!("{origin}: {whole_text:?} names a product whose chip we do not know"))
            .fix("name the chip, which `rocminfo | grep gfx` shows")
            .fix(valid_names());
    }
    let names: Vec<&str> = CHIPS.iter().map(|chip| chip.name).chain(group_names()).collect();
    let is_real = UNSUPPORTED
        .iter()
        .filter_map(|series| word.strip_prefix(series))
        .any(|rest| rest.split('-').next().is_some_and(|last| last.len() == 1));
    let hint = match nearest(word, &names) {
        _ if is_real => " It exists, but this ggml does not know it.".into(),
        _ if word.starts_with("sm_") => " For NVIDIA's chips, set HIP_PLATFORM=nvidia.".into(),
        Some(name) => format!(" Did you mean {name}?"),
        None => String::new(),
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
