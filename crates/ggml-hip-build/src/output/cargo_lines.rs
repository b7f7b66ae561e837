//! The instructions that tell Cargo what to link, what to watch, and what dependents may know.

use crate::config::settings::Settings;
use crate::ggml::tree::Tree;
use crate::output::linkage::Linkage;
use crate::plan::data::{Archive, BESIDE_HOST};
use crate::toolchain::rocm::Rocm;
use crate::util::error::{Result, Warnings};
use crate::util::files;
use std::path::{Path, PathBuf};

/// The linker's errors show this name when a program has two static copies of ggml.
const EXCLUSIVE_NAME: &str = "ggml-hip-sys-cannot-share-a-program-with-another-ggml";

/// Cargo's messages repeat a script's variables. By this one, which lists the defines of ggml's ABI, `cargo ggml-hip` knows
/// our script among an app's.
pub const ABI_VARIABLE: &str = "ABI_OF_GGML_HIP";

#[derive(Debug, Default)]
pub struct CargoLines(pub Vec<String>);

/// A line break in a value would start an instruction of its own.
pub fn line(key: &str, value: &str) -> String {
    format!("cargo::{key}={}", value.replace(char::is_control, " "))
}

impl CargoLines {
    pub fn add(&mut self, key: &str, value: &str) {
        self.0.push(line(key, value));
    }

    /// A dependent's build script gets it as `DEP_<LINKS>_<KEY>`.
    pub fn metadata(&mut self, key: &str, value: &str) {
        self.add("metadata", &format!("{key}={value}"));
    }

    /// Cargo would rerun the script for ever for a file that is missing.
    pub fn watch(&mut self, paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        for path in paths.into_iter().filter(|path| path.exists()) {
            self.add("rerun-if-changed", files::text(&path)?);
        }
        Ok(())
    }

    pub fn link_ggml(&mut self, settings: &Settings, archives: &[Archive], lib_dir: &Path) -> Result<()> {
        self.add("rustc-link-search", &format!("native={}", files::text(lib_dir)?));
        for Archive { name, .. } in archives {
            let library = match (settings.shared, *name) {
                (true, _) => format!("dylib={name}"),
                // rustc puts a `dylib` after every crate. Another crate's ggml is then linked first and clashes with
                // ours, where otherwise that crate would silently run on ours.
                (false, "ggml-base") => {
                    let file = |name| settings.platform.static_library(name);
                    files::link(&file(name), &lib_dir.join(file(EXCLUSIVE_NAME)))?;
                    format!("dylib={EXCLUSIVE_NAME}")
                }
                (false, BESIDE_HOST) => format!("static:+whole-archive={name}"),
                (false, _) => format!("static={name}"),
            };
            self.add("rustc-link-lib", &library);
        }
        Ok(())
    }

    pub fn link_outside_libraries(&mut self, linkage: &Linkage, out_dir: &Path) -> Result<()> {
        for (index, dir) in linkage.unusual_dirs.iter().enumerate() {
            // CUDA's stubs must stay off the loader's path.
            let dir =
                if dir.ends_with("stubs") { dir.into() } else { link_to(dir, &out_dir.join(format!("gpu-{index}"))) };
            self.add("rustc-link-search", &format!("native={}", files::text(&dir)?));
        }
        for library in &linkage.gpu_libraries {
            match library.file.file_name().and_then(|name| name.to_str()).filter(|name| !name.ends_with(".so")) {
                Some(file) => self.add("rustc-link-lib", &format!("dylib:+verbatim={file}")),
                None => self.add("rustc-link-lib", &format!("dylib={}", library.name)),
            }
        }
        linkage.system_libraries.iter().for_each(|name| self.add("rustc-link-lib", &format!("dylib={name}")));
        Ok(())
    }

    /// Link arguments reach only the calling crate's own programs, so dependents get the instruction to print for
    /// themselves.
    pub fn set_run_path(&mut self, dirs: &[PathBuf], warnings: &Warnings) -> Result<()> {
        let dirs: Vec<&str> = dirs.iter().map(|dir| files::text(dir)).collect::<Result<_>>()?;
        // The linker's driver splits its argument at commas, and the loader a run path at colons.
        let (unusable, usable): (Vec<&str>, Vec<&str>) = dirs.iter().partition(|dir| dir.contains([',', ':']));
        unusable.iter().for_each(|dir| warnings.add(format!("{dir} cannot be a run path; put it in LD_LIBRARY_PATH")));
        let instruction =
            (!usable.is_empty()).then(|| line("rustc-link-arg", &format!("-Wl,-rpath,{}", usable.join(":"))));
        self.metadata("set_run_path", instruction.as_deref().unwrap_or_default());
        self.0.extend(instruction);
        Ok(())
    }

    /// Also writes the headers that it names.
    pub fn describe_ggml(&mut self, tree: &Tree, out_dir: &Path, defines: &[String]) -> Result<()> {
        files::mirror(&tree.public_headers(), &out_dir.join("include"))?;
        self.metadata("root", files::text(out_dir)?);
        self.metadata("include", files::text(&out_dir.join("include"))?);
        self.metadata("lib_dir", files::text(&out_dir.join("lib"))?);
        self.metadata("version", tree.version());
        self.metadata("defines", &defines.join(","));
        Ok(())
    }

    pub fn describe_rocm(&mut self, rocm: &Rocm, linkage: &Linkage) -> Result<()> {
        let run_path: Vec<&str> = linkage.run_path.iter().map(|dir| files::text(dir)).collect::<Result<_>>()?;
        self.metadata("rocm_lib_dir", files::text(rocm.runtime().dir())?);
        self.metadata("rocm_version", &rocm.install.version.to_string());
        self.metadata("rocm_rpath", &run_path.join(":"));
        self.watch(rocm.folders_to_watch())
    }
}

/// `cargo run` and `cargo test` put search folders on the loader's path only if they lie in the target
/// folder. A link there lets a dependent start even where ROCm is unknown to the loader.
fn link_to(dir: &Path, link: &Path) -> PathBuf {
    let _ = std::fs::remove_file(link);
    #[cfg(unix)]
    if std::os::unix::fs::symlink(dir, link).is_ok() {
        return link.into();
    }
    dir.into()
}
