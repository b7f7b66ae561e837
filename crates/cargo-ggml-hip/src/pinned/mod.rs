//! The pinned toolchain: conda-forge's clang with Debian's HIP, in a plain folder. Builds run in the user's own system,
//! and the engine finds the folder by itself.

pub mod download;
pub mod pins;
mod portable_compilers;
mod progress;
pub mod recipe;
mod setup;
mod unpack;
mod windows_compilers;

use crate::engine::env::Env;
use crate::engine::error::{Error, Result};
use crate::engine::files;
use crate::engine::platform::{BUILD_MACHINE, Platform};
use crate::engine::rocm::pinned;
use crate::engine::windows_sysroot::WindowsSysroot;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Names the folder with the packages, for commands other than `setup`.
const FILES_SETTING: &str = "GGML_HIP_TOOLCHAIN_FILES";
/// These would steer the build to parts of another ROCm.
const OTHER_ROCM: [&str; 6] =
    ["HIP_PATH", "HIPCC", "HIPCXX", "HIP_CLANG_PATH", "HIP_DEVICE_LIB_PATH", "DEVICE_LIB_PATH"];

/// A whole one.
pub struct PinnedToolchain {
    root: PathBuf,
}

impl PinnedToolchain {
    pub fn runs_here() -> bool {
        pinned::serves(BUILD_MACHINE, BUILD_MACHINE)
    }

    pub fn at(root: &Path) -> Option<PinnedToolchain> {
        setup::is_whole(root).then(|| PinnedToolchain { root: root.into() })
    }

    pub fn existing(cache_dir: &Path) -> Option<PinnedToolchain> {
        PinnedToolchain::at(&cache_dir.join(pinned::name()))
    }

    /// Sets it up if need be. `files` is a folder that has its packages, or is to get them.
    pub fn ensure(env: &Env, cache_dir: &Path, files: Option<&Path>) -> Result<PinnedToolchain> {
        if !PinnedToolchain::runs_here() {
            return Err(Error::new(format!(
                "the pinned toolchain is for {}, not {BUILD_MACHINE}",
                pinned::LINUX.triple
            )));
        }
        let root = cache_dir.join(pinned::name());
        if files.is_some() || !setup::is_whole(&root) {
            let of_setting = env.text(FILES_SETTING)?.map(|folder| PathBuf::from(env.with_home(folder)));
            setup::run(env, &root, files.or(of_setting.as_deref()))?;
        }
        Ok(PinnedToolchain { root })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// HIP's runtime, as a bundle ships it.
    pub fn runtime_dir(&self) -> PathBuf {
        self.root.join(pinned::RUNTIME_DIR)
    }

    /// Makes the command's builds use it, whichever ROCm they would find.
    pub fn impose_on(&self, command: &mut Command) {
        OTHER_ROCM.iter().fold(command.env("ROCM_PATH", &self.root), Command::env_remove);
    }

    /// For the bindgen of other crates, such as the hosts, on a system without a libclang of its own.
    pub fn lend_libclang(&self, command: &mut Command) {
        if std::env::var_os("LIBCLANG_PATH").is_none() && !has_libclang("/".as_ref()) {
            command.env("LIBCLANG_PATH", self.root.join("lib")).env("CLANG_PATH", self.root.join("bin/clang"));
        }
    }

    /// Lets the command's Cargo build for Windows. It fails where Microsoft's headers and libraries are not found.
    pub fn lend_windows_compilers(&self, env: &Env, command: &mut Command) -> Result<()> {
        let platform = Platform { target: pinned::WINDOWS.into(), ..Platform::native() };
        if let Some(sysroot) = WindowsSysroot::find(env, &platform)? {
            windows_compilers::give_to(command, &windows_compilers::write(&self.root, &sysroot)?, &sysroot);
        }
        Ok(())
    }

    /// Makes all that this Cargo builds start from glibc 2.28, without the system's C++ library.
    pub fn make_portable(&self, cargo: &mut Command) {
        portable_compilers::give_to(cargo, &self.root);
    }
}

/// Whether bindgen finds one without being told. Mesa brings `libclang-cpp`, which is another library.
fn has_libclang(system_root: &Path) -> bool {
    ["usr/lib*", "usr/lib*/*", "usr/lib*/llvm*/lib*", "usr/local/lib*"].iter().any(|dir| {
        let names = ["libclang.so*", "libclang-[0-9]*.so*"];
        names.iter().any(|name| !files::matching(system_root, &format!("{dir}/{name}")).is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_libclang_itself_counts_as_the_systems() {
        let counts = |file: &str| {
            let root = tempfile::tempdir().unwrap();
            files::write(&root.path().join(file), "").unwrap();
            has_libclang(root.path())
        };
        assert!(["usr/lib64/libclang.so", "usr/lib/x86_64-linux-gnu/libclang-14.so.13"].into_iter().all(counts));
        assert!(!counts("usr/lib/llvm-14/lib/libclang-cpp.so.14"));
    }
}
