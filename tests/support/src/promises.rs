//! Checks programs against the lists in `tests/promises`.

use serde_json::Value;
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use xtask::engine::tool::output_of;

/// Fails with all the promised names that are gone.
#[track_caller]
pub fn assert_kept<'a>(promised: impl IntoIterator<Item = &'a str>, is_there: impl Fn(&str) -> bool) {
    let (kept, gone): (Vec<&str>, Vec<&str>) = promised.into_iter().partition(|name| is_there(name));
    assert!(gone.is_empty(), "the release had these, and they are gone: {gone:?}");
    assert!(!kept.is_empty(), "the list is empty, so nothing was checked");
}

/// Each promised command of the program `name` must exist, and its help must list the promised arguments.
pub fn assert_commands(name: &str, program: &Path) {
    let lines = include_str!("../../promises/commands.txt").lines();
    let commands: Vec<_> = lines.filter_map(|line| line.strip_prefix(name)?.split_once(": ")).collect();
    assert!(!commands.is_empty(), "the list has no command of {name}");
    for (command, arguments) in commands {
        let help = output_of(Command::new(program).args(command.split_whitespace()).arg("--help")).unwrap();
        // The first column of a line holds an argument's spellings, as in `-v, --verbose`.
        let listed: Vec<&str> = help.lines().flat_map(|line| line.trim().split("  ").next()).collect();
        assert_kept(arguments.split(", "), |it| listed.iter().any(|names| names.split(", ").any(|name| name == it)));
    }
}

/// The promised keys of a report, as paths such as `.devices[].name`.
pub fn json_keys(report: &str) -> impl Iterator<Item = &'static str> {
    let lines = include_str!("../../promises/json-keys.txt").lines();
    lines.filter_map(move |line| line.strip_prefix(report)?.strip_prefix(": "))
}

/// Each promised key of the report must be in one of these samples of it.
#[track_caller]
pub fn assert_json_keys(report: &str, samples: &[Value]) {
    let found: BTreeSet<String> = samples.iter().flat_map(|sample| paths_in(sample, "")).collect();
    assert_kept(json_keys(report), |key| found.contains(key));
}

fn paths_in(value: &Value, path: &str) -> Vec<String> {
    let below = match value {
        Value::Object(fields) => fields.iter().flat_map(|(key, it)| paths_in(it, &format!("{path}.{key}"))).collect(),
        Value::Array(items) => items.iter().flat_map(|item| paths_in(item, &format!("{path}[]"))).collect(),
        _ => Vec::new(),
    };
    [vec![path.to_owned()], below].concat()
}
