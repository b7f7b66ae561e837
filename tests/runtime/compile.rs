//! Builds the tests' C++ with the CPU side's compiler, and keeps the products between runs.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};
use support::trials;

pub fn all() -> Vec<libtest_mimic::Trial> {
    trials![(!cfg!(unix)).then_some("the compiler is given Unix flags"); an_edit_to_any_header_compiles_again]
}

/// Compiles and links `inputs`, given relative to the crate, unless an earlier run did so with the same code and flags.
///
/// The key holds each source as the preprocessor leaves it, so no list of headers has to be kept complete.
pub fn compile(name: &str, inputs: &[&str], flags: &[String]) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    (flags, run_compiler(["--version".into()], &[])).hash(&mut hasher);
    for &input in inputs {
        let is_source = input.ends_with(".cpp");
        let code = if is_source { run_compiler(["-E".into(), input.into()], flags) } else { fs::read(input).unwrap() };
        code.hash(&mut hasher);
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let product = folder.join(format!("{name}-{:016x}", hasher.finish()));
    if !product.exists() {
        let scratch = tempfile::tempdir_in(folder).unwrap();
        let unfinished = scratch.path().join(name);
        run_compiler(inputs.iter().map(OsString::from).chain(["-o".into(), unfinished.clone().into()]), flags);
        fs::rename(unfinished, &product).unwrap();
    }
    product
}

/// Returns what it printed. `flags` come last, since they may name libraries.
fn run_compiler(arguments: impl IntoIterator<Item = OsString>, flags: &[String]) -> Vec<u8> {
    let mut command = Command::new(env::var_os("CXX").unwrap_or("c++".into()));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).arg("-std=gnu++17").args(arguments).args(flags);
    let output = command.output().expect("the host has a C++ compiler");
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn an_edit_to_any_header_compiles_again() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("main.cpp");
    fs::write(&source, "#include \"outer.h\"\nint main() { return STATUS; }\n").unwrap();
    fs::write(folder.path().join("outer.h"), "#include \"inner.h\"\n").unwrap();
    let [first, edited, again] = [3, 4, 4].map(|status| {
        fs::write(folder.path().join("inner.h"), format!("#define STATUS {status}\n")).unwrap();
        let program = compile("exit-status", &[source.to_str().unwrap()], &[]);
        assert_eq!(Command::new(&program).status().unwrap().code(), Some(status));
        program
    });
    assert_eq!(edited, again, "the same code must find its earlier product");
    [first, edited].iter().for_each(|program| fs::remove_file(program).unwrap());
}
