//! The pinned toolchain: a plain folder that `cargo ggml-hip setup` fills. The engine only finds and uses it.

#[cfg(all(test, unix))]
mod tests;

use crate::util::error::{Error, Result};
use crate::util::files;
use std::path::{Path, PathBuf};

/// The packages. They lie here, and not in the tool, because they name the folder that this release builds with.
pub const PINS: &str = include_str!("pins.txt");
/// Raise it whenever set-up makes other files of the same packages, as after a change to the runtime that it writes.
pub const REVISION: u32 = 2;

/// Written last, with the toolchain's name in it.
pub const MARKER: &str = "pinned-toolchain.txt";
/// HIP's runtime, made to load on any recent Linux.
pub const RUNTIME_DIR: &str = "runtime";
const NAME_PREFIX: &str = "toolchain-";

/// A system that the toolchain builds for, and where the folder has its C and C++ libraries.
pub struct TargetSystem {
    pub triple: &'static str,
    pub sysroot: &'static str,
    /// A pattern for the folder of the C++ library and the start files, which is named after GCC's version.
    gcc_dir: &'static str,
}

pub const LINUX: TargetSystem =
    TargetSystem { triple: "x86_64-unknown-linux-gnu", sysroot: "sysroot", gcc_dir: "lib/gcc/*/*" };

/// The other system that it builds for. The C and C++ libraries of that one are the user's.
pub const WINDOWS: &str = "x86_64-pc-windows-msvc";

impl TargetSystem {
    pub fn gcc_dir(&self, root: &Path) -> Result<PathBuf> {
        files::matching(root, self.gcc_dir).pop().ok_or_else(|| {
            Error::new(format!("the pinned toolchain in {} has lost its C++ library", root.display()))
                .fix("delete that folder, and run `cargo ggml-hip setup`")
        })
    }

    /// What makes the toolchain's clang read this system's headers and libraries, and none of the build machine's.
    pub fn clang_flags(&self, root: &Path) -> Result<Vec<String>> {
        Ok(vec![
            format!("--target={}", self.triple),
            format!("--sysroot={}", files::text(&root.join(self.sysroot))?),
            format!("--gcc-install-dir={}", files::text(&self.gcc_dir(root)?)?),
        ])
    }
}

/// Whether its programs run on `build_machine`, and build for `target`.
pub fn serves(build_machine: &str, target: &str) -> bool {
    build_machine == LINUX.triple && [LINUX.triple, WINDOWS].contains(&target)
}

/// That of its folder in the user's cache. Words are hashed, so that a checkout's line endings do not matter.
pub fn name() -> String {
    let digest = blake3::hash(Vec::from_iter(PINS.split_whitespace()).join(" ").as_bytes());
    format!("{NAME_PREFIX}{REVISION}-{}", &digest.to_hex()[..12])
}

/// The name of the whole toolchain in this folder, if there is one, of whichever release.
pub fn name_in(root: &Path) -> Option<String> {
    Some(std::fs::read_to_string(root.join(MARKER)).ok()?.trim().into())
}

/// The toolchains that other releases have set up.
pub fn others_in(cache_dir: &Path) -> Vec<PathBuf> {
    let mut found = files::matching(cache_dir, &format!("{NAME_PREFIX}*"));
    found.retain(|root| name_in(root).is_some_and(|other| other != name()));
    found
}

/// Our kernels and loader are made for one runtime, so another release's toolchain will not do.
pub fn of_another_release(root: &Path) -> Error {
    Error::new(format!("the pinned toolchain in {} is another release's; this one needs {}", root.display(), name()))
        .fix("install cargo-ggml-hip from the release or commit that the project uses, and run `cargo ggml-hip setup`")
}
