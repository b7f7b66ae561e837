//! Holds the manifest and the manual to the tables in the code.

use crate::machine::Machine;
use xtask::engine::chips::{CHIPS, Family};
use xtask::engine::settings::Settings;

#[test]
fn every_chip_and_family_has_a_feature() {
    let names = CHIPS.iter().map(|chip| chip.name).chain(Family::ALL.iter().map(|family| family.name()));
    for name in names {
        assert!(include_str!("../../Cargo.toml").contains(&format!("\n{} = []\n", name.replace('.', "-"))), "{name}");
    }
}

#[test]
fn the_manual_lists_every_chip() {
    let row = |chip: &xtask::engine::chips::Chip| {
        let (mark, family) = (if chip.in_groups { "" } else { " *" }, chip.family);
        let unit = family.matrix_unit().unwrap_or("none");
        format!(
            "| {}{mark} | {} | {} | {unit} | {} |\n",
            chip.name,
            family.name(),
            family.wave_size(),
            chip.products.join(", ")
        )
    };
    let table: String = CHIPS.iter().map(row).collect();
    assert!(include_str!("../../docs/chips.md").contains(&table), "docs/chips.md should have:\n{table}");
}

#[test]
fn the_manual_lists_every_setting() {
    let machine = Machine::new();
    let env = machine.env(&[]);
    Settings::read(&env, &machine.warnings).unwrap();
    // The rest are the spellings that `cc` and bindgen take.
    for name in env.watched().iter().filter(|name| !name.contains("FLAGS_x86") && !name.contains("ARGS_x86")) {
        let name = name.trim_start_matches("HOST_").trim_start_matches("TARGET_");
        assert!(include_str!("../../docs/settings.md").contains(&format!("`{name}`")), "{name}");
    }
}
