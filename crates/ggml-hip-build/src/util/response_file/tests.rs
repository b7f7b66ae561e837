use crate::fixtures::fake_machine::FakeMachine;
use crate::fixtures::{assert_mentions, jumble};
use crate::util::response_file;
use crate::util::tool::output_of;
use std::process::Command;

/// The system's C compiler reads response files by the same rules, and prints what it got.
#[test]
fn a_response_file_keeps_every_argument() {
    let machine = FakeMachine::new();
    machine.file("empty.c", "");
    let random = &mut fastrand::Rng::with_seed(11);
    let pieces = ["a", " ", "\\", "\"", "'", "C:\\Program Files\\", "@", "$x", "é", "#"];
    let folders: Vec<String> = (0..200).map(|index| format!("{index}{}", jumble(random, &pieces, 6))).collect();
    let mut command = Command::new("cc");
    command.args(folders.iter().map(|folder| format!("-I{folder}"))).args(["-v", "-E", "empty.c"]);
    command.current_dir(machine.path("")).env("LC_ALL", "C");
    let mut short = response_file::shorten(command, Some(100), 0, "arguments").unwrap();
    assert_eq!(Vec::from_iter(short.get_args()), ["@arguments"]);
    let output = output_of(&mut short).unwrap();
    folders.iter().for_each(|folder| assert_mentions(&output, &[&format!("nonexistent directory \"{folder}\"\n")]));
}
