//! A ggml source tree, read into memory, so that what is identified is also what is compiled.

#[cfg(all(test, unix))]
mod tests;

use crate::ggml::listed::{LISTED, Listed};
use crate::util::error::{Error, IoContext, Result};
use crate::util::files::{self, Contents, base_name};
use crate::util::parent_process;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

pub const BACKEND_DIR: &str = "src/ggml-cuda/";
pub const RPC_DIR: &str = "src/ggml-rpc/";

/// The parts of ggml that we use. Its CMake files give the version, and let tests compare our build with upstream's.
const PARTS: &[&str] = &[
    "CMakeLists.txt",
    "cmake/*",
    "include/*",
    "src/*",
    "src/ggml-cpu/*",
    "src/ggml-cpu/amx/*",
    "src/ggml-cpu/arch/arm/*",
    "src/ggml-cpu/arch/x86/*",
    "src/ggml-cpu/llamafile/*",
    "src/ggml-cpu/tiled/*",
    "src/ggml-cuda/**/*",
    "src/ggml-hip/*",
    "src/ggml-rpc/*",
];

/// Where ggml lies within the projects that carry it, and within their crates.
const NESTINGS: &[&str] = &["ggml", "*/ggml"];

/// One copy of ggml's sources.
///
/// Any version builds, with kernel sets and with guards against ggml's faults. One that this crate lists, by the content
/// of its `ggml-cuda`, is also spared the kernels that no AMD chip launches. The files are never changed.
#[derive(Clone)]
pub struct Tree {
    pub(crate) dir: PathBuf,
    pub(crate) files: Contents,
    pub(crate) version: String,
    pub(crate) listed: Option<Listed>,
}

impl Tree {
    /// Reads ggml's own folder, that of a project such as llama.cpp, or that of a crate which carries either.
    pub fn open(dir: impl AsRef<Path>) -> Result<Tree> {
        let given = std::path::absolute(&dir).doing("find", dir.as_ref())?;
        let nested = NESTINGS.iter().flat_map(|pattern| files::matching(&given, pattern));
        let dir = [given.clone()].into_iter().chain(nested).find(|dir| dir.join("include/ggml.h").is_file());
        let dir = dir.ok_or_else(|| {
            Error::new(format!("{} does not hold ggml's sources: there is no include/ggml.h", given.display()))
                .fix("name ggml's folder; if it is a git submodule, run `git submodule update --init`")
        })?;
        let names = PARTS.iter().flat_map(|pattern| files::names(&dir, pattern));
        let files = files::read_all(&dir, names.filter(|name| !name.ends_with(".py")))?;
        let mut tree = Tree { dir, files, version: String::new(), listed: None };
        tree.version = tree.read_version().unwrap_or("0.0.0".into());
        let digest = tree.digest(BACKEND_DIR);
        tree.listed = LISTED.iter().copied().find(|row| row.digest == digest);
        Ok(tree)
    }

    /// The folder of the public headers, as bindgen and `cc` want it.
    pub fn include_dir(&self) -> PathBuf {
        self.dir.join("include")
    }

    /// Such as `0.26.0`. The trees from before ggml had versions are `0.0.0`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Of the files whose names start so. A checkout with Windows' line ends has the same.
    ///
    /// The RPC backend is optional, so it counts only when it is asked for by name.
    pub(crate) fn digest(&self, start: &str) -> String {
        let mut hasher = blake3::Hasher::new();
        let counts = |name: &str| name.starts_with(start) && name.starts_with(RPC_DIR) == (start == RPC_DIR);
        for (name, content) in self.files.iter().filter(|(name, _)| counts(name)) {
            let digest = match content.contains(&b'\r') {
                true => blake3::hash(String::from_utf8_lossy(content).replace("\r\n", "\n").as_bytes()),
                false => blake3::hash(content),
            };
            hasher.update(format!("{name} {digest}\n").as_bytes());
        }
        hasher.finalize().to_string()
    }

    /// The files whose names start so, each with its text.
    pub(crate) fn texts<'a>(&'a self, start: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        let inside = self.files.iter().filter(move |(name, _)| name.starts_with(start));
        inside.map(|(name, content)| (name.as_str(), str::from_utf8(content).unwrap_or_default()))
    }

    /// One file of the backend, with Unix line ends. A file that the tree lacks is empty.
    pub(crate) fn backend_text(&self, name: &str) -> String {
        let content = self.files.get(&format!("{BACKEND_DIR}{name}"));
        content.map(|content| String::from_utf8_lossy(content).replace("\r\n", "\n")).unwrap_or_default()
    }

    pub(crate) fn public_headers(&self) -> Contents {
        let headers = self.texts("include/").filter(|(name, _)| name.ends_with(".h"));
        headers.map(|(name, text)| (base_name(name).into(), text.into())).collect()
    }

    pub(crate) fn check_backend(&self) -> Result<()> {
        self.texts(BACKEND_DIR).next().map(drop).ok_or_else(|| {
            Error::new(format!("the {self:?} has no {BACKEND_DIR}, of which the HIP backend is made"))
                .fix("use a complete copy of ggml; GGML_HIP_ARCHS=none builds for the CPU only")
        })
    }

    /// The crate that it lies in, such as `llama-cpp-sys-2 0.1.156`.
    pub(crate) fn carrier(&self) -> Option<String> {
        self.dir.ancestors().take(3).find_map(crate_in)
    }

    /// For messages, such as `ggml 0.19.0 of llama-cpp-sys-2 0.1.156`.
    pub(crate) fn title(&self) -> String {
        self.carrier().map_or_else(|| format!("{self:?}"), |carrier| format!("ggml {} of {carrier}", self.version))
    }

    /// In llama.cpp's tree, it lies one folder up. Some hosts' packages leave it out, but it must still be shipped.
    pub(crate) fn licence(&self) -> Vec<u8> {
        let found = fs::read(self.dir.join("LICENSE")).or_else(|_| fs::read(self.dir.with_file_name("LICENSE")));
        found.unwrap_or_else(|_| include_str!("../../LICENSE").replace("2026 The ggml-hip-sys", "The ggml").into())
    }

    pub(crate) fn is_on_by_default(&self, option: &str) -> bool {
        let mut lines = self.texts("CMakeLists.txt").flat_map(|(_, text)| text.lines());
        lines.any(|line| line.starts_with(&format!("option({option} ")) && line.trim_end().ends_with(" ON)"))
    }

    fn read_version(&self) -> Option<String> {
        let (_, cmake) = self.texts("CMakeLists.txt").next()?;
        let part = |name| cmake.split_once(&format!("set(GGML_VERSION_{name} "))?.1.split_once(')')?.0.parse().ok();
        let [major, minor, patch]: [u32; 3] = [part("MAJOR")?, part("MINOR")?, part("PATCH")?];
        Some(format!("{major}.{minor}.{patch}"))
    }
}

/// The name and version of the crate that has its sources in this folder, or whose build script has copied them there.
fn crate_in(dir: &Path) -> Option<String> {
    let value =
        |text: &str, key: &str| Some(text.split_once(&format!("\n{key} = \""))?.1.split_once('"')?.0.to_string());
    if !dir.ends_with("out") {
        let manifest = fs::read_to_string(dir.join("Cargo.toml")).ok()?;
        return Some(format!("{} {}", value(&manifest, "name")?, value(&manifest, "version")?));
    }
    // Cargo puts the crate's name and a hash in front of `out`, and the version only in the project's lock file.
    let (name, _) = dir.parent()?.file_name()?.to_str()?.rsplit_once('-')?;
    let version_above = |dir: &Path| {
        let lock = dir.ancestors().find_map(|dir| fs::read_to_string(dir.join("Cargo.lock")).ok())?;
        value(lock.split_once(&format!("\nname = \"{name}\""))?.1, "version")
    };
    // The target folder may lie outside the project.
    let version = version_above(dir).or_else(|| version_above(&parent_process::arguments_and_folder().1?));
    Some(version.map_or(name.into(), |version| format!("{name} {version}")))
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "ggml {} in {}", self.version, self.dir.display())
    }
}
