//! Holds `cargo xtask` to the commands of the release, which `tests/promises/commands.txt` lists.

#[test]
fn every_command_and_flag_is_still_there() {
    support::promises::assert_commands("xtask", env!("CARGO_BIN_EXE_xtask").as_ref());
}
