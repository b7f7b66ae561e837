//! Microsoft's headers and libraries, for a build machine without Visual Studio. Their licence is the user's to
//! accept, so we only look for them.

#[cfg(all(test, unix))]
mod tests;

use crate::config::cache_settings::user_cache_dir;
use crate::config::platform::Platform;
use crate::util::env::Env;
use crate::util::error::{Error, Result};
use crate::util::files;
use crate::util::system::numbers_in;
use std::path::{Path, PathBuf};

pub const SETTING: &str = "GGML_HIP_WINDOWS_SYSROOT";

/// Patterns for folders, of which the newest match counts. In them, `ARCH` is any spelling of the architecture.
struct Layout {
    headers: &'static [&'static str],
    libraries: &'static [&'static str],
}

const LAYOUTS: [Layout; 3] = [
    // xwin, which cargo-xwin runs by default.
    Layout {
        headers: &["crt/include", "sdk/include/ucrt", "sdk/include/um", "sdk/include/shared"],
        libraries: &["crt/lib/ARCH", "sdk/lib/um/ARCH", "sdk/lib/ucrt/ARCH"],
    },
    // What cargo-xwin downloads for `--cross-compiler clang`.
    Layout { headers: &["include/c++/stl", "include"], libraries: &["lib/ARCH-unknown-windows-msvc"] },
    // A copy of Visual Studio's own folders, as clang's `/winsysroot` takes it.
    Layout {
        headers: &[
            "VC/Tools/MSVC/*/include",
            "Windows Kits/10/Include/*/ucrt",
            "Windows Kits/10/Include/*/um",
            "Windows Kits/10/Include/*/shared",
        ],
        libraries: &["VC/Tools/MSVC/*/lib/ARCH", "Windows Kits/10/Lib/*/um/ARCH", "Windows Kits/10/Lib/*/ucrt/ARCH"],
    },
];

/// Within cargo-xwin's cache. Some of its versions unpack the second into a folder of the same name.
const OF_CARGO_XWIN: [&str; 3] = ["xwin", "windows-msvc-sysroot", "windows-msvc-sysroot/windows-msvc-sysroot"];

#[derive(Debug, Clone, PartialEq)]
pub struct WindowsSysroot {
    pub header_dirs: Vec<String>,
    pub library_dirs: Vec<String>,
}

impl WindowsSysroot {
    /// None where clang needs none: for another target, or where it finds Visual Studio by itself.
    pub fn find(env: &Env, platform: &Platform) -> Result<Option<WindowsSysroot>> {
        if !platform.is_msvc() {
            return Ok(None);
        }
        let named = env.path(SETTING)?;
        // Visual Studio's prompt sets it, and so do the scripts that imitate that on Linux.
        if named.is_none() && (env.is_on_windows || env.unwatched("INCLUDE").is_some()) {
            return Ok(None);
        }
        let usual = user_cache_dir(env).map(|ours| ours.with_file_name("cargo-xwin"));
        let top = match &named {
            Some(dir) => Some(dir.clone()),
            None => env.text("XWIN_CACHE_DIR")?.and_then(|dir| std::path::absolute(dir).ok()).or(usual),
        };
        let roots = top.iter().flat_map(|top| [top.clone()].into_iter().chain(OF_CARGO_XWIN.map(|it| top.join(it))));
        for (root, layout) in roots.flat_map(|root| LAYOUTS.iter().map(move |layout| (root.clone(), layout))) {
            if let Some(found) = layout.find_in(&root, platform.arch())? {
                return Ok(Some(found));
            }
        }
        let error = match named {
            Some(dir) => Error::new(format!(
                "{SETTING}={} does not hold Microsoft's headers and libraries for {}",
                dir.display(),
                platform.arch()
            ))
            .fix("name the folder that has `crt` and `sdk`, or `VC` and `Windows Kits`"),
            None => {
                Error::new(format!("{} needs Microsoft's headers and libraries, and none were found", platform.target))
                    .tried(top.iter().map(|top| top.display()))
                    .fix(format!("name a folder that has them in {SETTING}"))
            }
        };
        Err(error
            .fix("or run `cargo install cargo-xwin` and `cargo xwin cache xwin`, which accepts Microsoft's licence"))
    }

    /// These come after clang's own headers, as Visual Studio's do: Microsoft's <immintrin.h> suits only its compiler.
    pub fn clang_flags(&self) -> Vec<String> {
        // For a GPU, clang would otherwise search the build machine's /usr/include.
        ["-nostdlibinc".into()]
            .into_iter()
            .chain(self.header_dirs.iter().map(|dir| format!("-idirafter{dir}")))
            .collect()
    }

    pub fn linker_flags(&self) -> Vec<String> {
        self.library_dirs.iter().map(|dir| format!("/libpath:{dir}")).collect()
    }
}

impl Layout {
    fn find_in(&self, root: &Path, arch: &str) -> Result<Option<WindowsSysroot>> {
        let of_microsoft = if arch == "aarch64" { "arm64" } else { "x64" };
        let newest = |pattern: &&str| {
            let found = [arch, of_microsoft].map(|arch| files::matching(root, &pattern.replace("ARCH", arch)));
            found.concat().into_iter().filter(|dir| dir.is_dir()).max_by_key(|dir| numbers_in(dir))
        };
        let all = |patterns: &[&str]| patterns.iter().map(newest).collect::<Option<Vec<PathBuf>>>();
        let texts =
            |dirs: Vec<PathBuf>| dirs.iter().map(|dir| files::text(dir).map(String::from)).collect::<Result<_>>();
        let Some((headers, libraries)) = all(self.headers).zip(all(self.libraries)) else { return Ok(None) };
        Ok(Some(WindowsSysroot { header_dirs: texts(headers)?, library_dirs: texts(libraries)? }))
    }
}
