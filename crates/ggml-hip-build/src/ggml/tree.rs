//! A ggml source tree, read into memory, so that what is identified is also what is compiled.

#[cfg(all(test, unix))]
mod tests;

use crate::ggml::knowledge::{Cost, Knowledge, cost};
use crate::ggml::known::TREES;
use crate::util::error::{Error, IoContext, Result};
use crate::util::files::{self, Contents, base_name};
use std::fmt;
use std::path::{Path, PathBuf};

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
/// Any version builds. One that this crate knows, by the content of its `ggml-cuda`, also gets kernel sets and is
/// spared the kernels that no AMD chip launches. The files are never changed.
#[derive(Clone)]
pub struct Tree {
    pub(crate) dir: PathBuf,
    pub(crate) files: Contents,
    pub(crate) version: String,
    pub(crate) knowledge: Option<&'static Knowledge>,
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
        let mut tree = Tree { dir, files, version: String::new(), knowledge: None };
        tree.version = tree.read_version().unwrap_or("0.0.0".into());
        let digest = tree.digest(BACKEND_DIR);
        tree.knowledge = TREES.iter().find(|known| known.digest == digest);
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

    /// Compile times change little between versions, so those of the first known tree serve for an unknown one.
    pub(crate) fn cost(&self, source: &str) -> Cost {
        let mut costs = self.knowledge.unwrap_or(&TREES[0]).costs.iter();
        costs.find(|(start, _)| base_name(source).starts_with(start)).map_or(cost(5, 8), |(_, cost)| *cost)
    }

    /// In llama.cpp's tree, it lies one folder up.
    pub(crate) fn licence(&self) -> Result<Vec<u8>> {
        let inside = self.dir.join("LICENSE");
        files::read(&if inside.is_file() { inside } else { self.dir.with_file_name("LICENSE") })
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

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "ggml {} in {}", self.version, self.dir.display())
    }
}
