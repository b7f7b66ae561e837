//! Holds the manifest and the manual to the tables in the code.

use crate::config::settings::Settings;
use crate::fixtures::fake_machine::FakeMachine;
use crate::fixtures::in_checkout;
use ggml_hip_devices::chips::{CHIPS, Chip, Family};

fn read(name: &str) -> String {
    std::fs::read_to_string(in_checkout(name)).unwrap()
}

#[test]
fn every_chip_and_family_has_a_feature() {
    let names = CHIPS.iter().map(|chip| chip.name).chain(Family::ALL.iter().map(|family| family.name()));
    for name in names {
        for manifest in ["Cargo.toml", "crates/ggml-hip-whisper/Cargo.toml", "crates/ggml-hip-llama/Cargo.toml"] {
            assert!(read(manifest).contains(&format!("\n{} = []\n", name.replace('.', "-"))), "{name} in {manifest}");
        }
    }
}

#[test]
fn the_manual_lists_every_chip() {
    let row = |chip: &Chip| {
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
    assert!(read("docs/chips.md").contains(&table), "docs/chips.md should have:\n{table}");
}

#[test]
fn the_manual_lists_every_setting() {
    let config = FakeMachine::new().config(&[]);
    Settings::read(&config).unwrap();
    // The rest are the spellings that `cc` and bindgen take.
    for name in config.env.watched().iter().filter(|name| !name.contains("FLAGS_x86") && !name.contains("ARGS_x86")) {
        let name = name.trim_start_matches("HOST_").trim_start_matches("TARGET_");
        assert!(read("docs/settings.md").contains(&format!("`{name}`")), "{name}");
    }
}
