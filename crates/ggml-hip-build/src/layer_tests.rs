//! Holds the engine's imports to one direction.

use crate::util::files;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// From the bottom. The modules directly in `src` come after all of them.
const LAYERS: &[&str] = &["util", "config", "ggml", "toolchain", "exec", "plan", "output", "probe", "isa"];

/// Each module outside the tests, such as `isa::dump`, with those that it names.
fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let is_product = |name: &String| {
        !name.ends_with("tests.rs")
            && !name.starts_with("fixtures/")
            && !["lib.rs", "internals.rs"].contains(&name.as_str())
    };
    let sources = files::read_all(&dir, files::names(&dir, "**/*.rs").into_iter().filter(is_product)).unwrap();
    let module_of = |file: &str| file.trim_end_matches(".rs").trim_end_matches("/mod").replace('/', "::");
    let modules: BTreeSet<String> = sources.keys().map(|file| module_of(file)).collect();
    let named_in = |source: &[u8]| {
        let lines = str::from_utf8(source).unwrap().lines().filter(|line| !line.trim_start().starts_with("//"));
        // An indented one is that of a module within the file.
        assert!(!lines.clone().any(|line| line.starts_with("use super::")), "import by `crate::`, as this test reads");
        let code = String::from_iter(lines);
        let paths = code.split("crate::").skip(1).flat_map(|rest| {
            let path = rest.split([';', '(']).next().unwrap().replace(' ', "");
            let (start, list) = path.split_once('{').unwrap_or((&path, ""));
            Vec::from_iter(list.trim_end_matches('}').split(',').map(|item| format!("{start}{item}::")))
        });
        let longest = |path: String| modules.iter().rfind(|module| path.starts_with(&format!("{module}::"))).cloned();
        paths.filter_map(longest).collect()
    };
    sources.iter().map(|(file, source)| (module_of(file), named_in(source))).collect()
}

#[test]
fn no_module_uses_a_later_layer() {
    let layer = |module: &str| LAYERS.iter().position(|layer| module.split("::").next() == Some(layer));
    let imports = imports();
    assert!(
        imports["probe::toolchain"].contains("exec::runner") && imports["probe::toolchain"].contains("util::files")
    );
    for (module, used) in imports.iter().flat_map(|(module, used)| used.iter().map(move |used| (module, used))) {
        assert!(layer(used).unwrap_or(usize::MAX) <= layer(module).unwrap_or(usize::MAX), "{module} uses {used}");
        let knows_ggml = used.starts_with("ggml::") || used.starts_with("toolchain::");
        assert!(!(module.starts_with("exec") && knows_ggml), "{module} uses {used}");
    }
}

#[test]
fn a_plan_runs_nothing() {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/plan");
    let sources = files::read_all(&dir, files::names(&dir, "*.rs")).unwrap();
    assert!(sources.contains_key("planner.rs"));
    for (name, source) in sources {
        let source = String::from_utf8(source).unwrap();
        let ways = ["exec::runner", "exec::execution", "std::process", ".command()", ".command_through("];
        assert_eq!(ways.iter().find(|way| source.contains(*way)), None, "in {name}");
    }
}

#[test]
fn no_modules_import_each_other() {
    let mut left = imports();
    while let Some((free, _)) = left.iter().find(|(_, used)| !used.iter().any(|used| left.contains_key(used))) {
        left.remove(&free.clone());
    }
    assert!(left.is_empty(), "these are in a cycle, or use one: {:?}", left.keys());
}
