//! Finds the chip of a product, however much of its brand is written with it.

use ggml_hip_devices::chips::{CHIPS, Chip};

/// Words that tell no two products apart.
const BRAND: &[&str] = &["amd", "radeon", "tm", "rx", "instinct", "graphics"];

pub fn is_brand(word: &str) -> bool {
    BRAND.contains(&word)
}

/// The chip of the product that the most of these first words spell, and their number.
pub fn at_start_of(words: &[String]) -> Option<(&'static Chip, usize)> {
    const LONGEST: usize = 8;
    // A brand at the end starts the next product.
    let ends_well = |length: &usize| words[length - 1] == "graphics" || !is_brand(&words[length - 1]);
    (1..=words.len().min(LONGEST)).rev().filter(ends_well).find_map(|length| {
        let name = essence(&words[..length].join(" "));
        let chip = CHIPS.iter().find(|chip| chip.products.iter().any(|product| essence(product) == name))?;
        Some((chip, length))
    })
}

/// `AMD Radeon™ RX 9070 XT` and `rx9070xt` both give `9070xt`.
fn essence(name: &str) -> String {
    let name = name.to_lowercase();
    let words = name.split([' ', '-', '_', '™']).filter(|word| !is_brand(word));
    words.map(|word| word.strip_prefix("rx").unwrap_or(word)).collect()
}
