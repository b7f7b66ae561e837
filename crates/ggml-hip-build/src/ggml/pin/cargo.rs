//! Starts a Cargo that keeps to the settings of the one that runs this build script.

use crate::util::parent_process;
use crate::util::tool::output_of;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Cargo {
    program: PathBuf,
    /// Cargo takes `net.offline` and the replaced sources from the folder that it starts in.
    dir: PathBuf,
    /// The values of `--config`.
    settings: Vec<String>,
    /// Whether a flag forbids the network. One that cannot be ruled out does too.
    pub has_offline_flag: bool,
}

impl Cargo {
    /// For a program that is no build script, and so has only its own folder and variables to keep to.
    pub fn here(program: &str) -> Cargo {
        Cargo { program: program.into(), dir: ".".into(), settings: Vec::new(), has_offline_flag: false }
    }

    /// `fallback_dir` serves where the system does not tell a process's folder.
    pub fn like_parent(program: &str, fallback_dir: &Path) -> Cargo {
        let (args, dir) = parent_process::arguments_and_folder();
        let mut cargo = Cargo { dir: dir.unwrap_or(fallback_dir.into()), ..Cargo::here(program) };
        let args = args.unwrap_or(vec!["--offline".into()]);
        cargo.take_flags(&args);
        let expansions = cargo.expansions_of(args);
        cargo.take_flags(&expansions);
        cargo
    }

    fn take_flags(&mut self, args: &[String]) {
        // What follows `--` is for a program or a compiler.
        let mut args = args.iter().take_while(|arg| *arg != "--");
        while let Some(arg) = args.next() {
            match arg.as_str() {
                "--offline" | "--frozen" => self.has_offline_flag = true,
                "--config" => self.settings.extend(args.next().cloned()),
                other => self.settings.extend(other.strip_prefix("--config=").map(String::from)),
            }
        }
    }

    /// The words of each alias among `words`, and of the aliases among those.
    fn expansions_of(&self, mut words: Vec<String>) -> Vec<String> {
        let listing = output_of(self.command().arg("--list")).unwrap_or_default();
        let aliases = listing.lines().filter_map(|line| line.split_once(" alias: "));
        let mut aliases: BTreeMap<&str, &str> = aliases.map(|(name, meaning)| (name.trim(), meaning)).collect();
        let given = words.len();
        while let Some(meaning) = words.iter().find_map(|word| aliases.remove(word.as_str())) {
            words.extend(meaning.split_whitespace().take_while(|word| *word != "--").map(String::from));
        }
        words.split_off(given)
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(&self.dir).args(self.settings.iter().flat_map(|setting| ["--config", setting]));
        // Cargo would try the target's flags on this machine's compiler. An empty list overrides every source of them.
        command.env("CARGO_ENCODED_RUSTFLAGS", "").env("CARGO_TERM_COLOR", "never");
        command
    }
}
