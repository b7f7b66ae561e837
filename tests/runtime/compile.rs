//! Builds the tests' C++ with the host's compiler.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Compiles `sources`, given relative to the crate, unless an earlier run did with the same `headers` and flags.
pub fn compile(name: &str, sources: &[&str], headers: &[&str], flags: &[String]) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut hasher = DefaultHasher::new();
    (flags, ggml_hip_sys::ROCM_VERSION).hash(&mut hasher);
    for file in sources.iter().chain(headers) {
        fs::read(root.join(file)).unwrap().hash(&mut hasher);
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let product = folder.join(format!("{name}-{:016x}", hasher.finish()));
    if !product.exists() {
        let scratch = tempfile::tempdir_in(folder).unwrap();
        let unfinished = scratch.path().join(name);
        let mut command = Command::new(env::var_os("CXX").unwrap_or("c++".into()));
        command.current_dir(root).arg("-std=gnu++17").args(sources).args(flags).arg("-o").arg(&unfinished);
        let output = command.output().expect("the host has a C++ compiler");
        assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
        fs::rename(unfinished, &product).unwrap();
    }
    product
}
