//! Finds the chip of a product, however much of its brand or its processor is written with it.

use ggml_hip_devices::chips::{CHIPS, Chip};
use glob::Pattern;

/// Words that tell no two products apart.
const BRAND: &[&str] = &["amd", "radeon", "tm", "rx", "instinct", "graphics"];

/// How a processor's name calls graphics that have no model number.
const NAMELESS: &[&str] = &["radeon", "vega", "mobile", "gfx", "graphics"];

/// The model numbers of the processors that have each chip. Newer ones name their graphics themselves.
const PROCESSORS: &[(&str, &str)] = &[
    ("gfx902", "[23][2-7]00g* [23][5-7][05]0[uh] 3000g"),
    ("gfx90c", "[45]???[guh]* 7?30u"),
    ("gfx1035", "6???[uh]* 7?3[56][uh]*"),
    ("gfx1036", "[79][6-9][05]0 [79][6-9][05]0x* [789]?[45][05]hx* 7?20u"),
    ("gfx1103", "[78]?4[05][uh] [78]?4[05]hs 8?00g*"),
];

pub fn is_brand(word: &str) -> bool {
    BRAND.contains(&word)
}

pub fn is_processor_brand(word: &str) -> bool {
    matches!(word.trim_end_matches('™'), "ryzen" | "athlon")
}

/// The chip of the product that the most of these first words spell, and their number.
pub fn at_start_of(words: &[String]) -> Option<(&'static Chip, usize)> {
    [gpu_at_start_of(words), processor_at_start_of(words)].into_iter().flatten().max_by_key(|(_, length)| *length)
}

fn gpu_at_start_of(words: &[String]) -> Option<(&'static Chip, usize)> {
    const LONGEST: usize = 8;
    // A brand at the end starts the next product.
    let ends_well = |length: &usize| words[length - 1] == "graphics" || !is_brand(&words[length - 1]);
    (1..=words.len().min(LONGEST)).rev().filter(ends_well).find_map(|length| {
        let name = essence(&words[..length].join(" "));
        let chip = CHIPS.iter().find(|chip| chip.products.iter().any(|product| essence(product) == name))?;
        Some((chip, length))
    })
}

/// Takes `AMD Ryzen 7 7840U w/ Radeon 780M Graphics`, `Ryzen 7 5700G with Radeon Graphics` and
/// `AMD Ryzen 9 7950X 16-Core Processor`.
fn processor_at_start_of(words: &[String]) -> Option<(&'static Chip, usize)> {
    const WORDS_TO_THE_MODEL: usize = 8;
    let count_from = |start: usize, fits: fn(&str) -> bool| words[start..].iter().take_while(|it| fits(it)).count();
    words.get(count_from(0, |word| word == "amd")).filter(|word| is_processor_brand(word))?;
    let is_model = |word: &String| word.bytes().take_while(u8::is_ascii_digit).count() >= 3;
    let model = words.iter().take(WORDS_TO_THE_MODEL).position(is_model)?;
    let mut end = model + 1 + count_from(model + 1, |word| word.ends_with("-core") || word == "processor");
    if words.get(end).is_some_and(|word| word == "with" || word.starts_with("w/")) {
        end += 1;
        let filler = count_from(end, |word| NAMELESS.contains(&word.trim_end_matches('™')) || word.len() <= 2);
        match words[end..][..filler].iter().position(|word| word == "graphics" || word == "gfx") {
            Some(last) => end += last + 1,
            None => return gpu_at_start_of(&words[end..]).map(|(chip, length)| (chip, end + length)),
        }
    }
    let fits = |pattern: &str| Pattern::new(pattern).expect("our patterns are well formed").matches(&words[model]);
    let (chip, _) = PROCESSORS.iter().find(|(_, patterns)| patterns.split(' ').any(fits))?;
    Some((Chip::find(chip)?, end))
}

/// `AMD Radeon™ RX 9070 XT` and `rx9070xt` both give `9070xt`.
fn essence(name: &str) -> String {
    let name = name.to_lowercase();
    let words = name.split([' ', '-', '_', '™']).filter(|word| !is_brand(word));
    words.map(|word| word.strip_prefix("rx").unwrap_or(word)).collect()
}
