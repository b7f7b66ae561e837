//! Our own C, C++ and HIP. It is embedded in this crate, so that a program which holds the engine needs no files.

use crate::ggml::tree::Tree;
use crate::util::error::Result;
use crate::util::files::{self, Contents};
use std::path::Path;

/// Each file of `native/`, by its name in the work folder.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/native.rs"));

pub fn files() -> Contents {
    FILES.iter().map(|(name, content)| (name.to_string(), content.to_vec())).collect()
}

/// One of them, by its name within `native/`.
#[cfg(feature = "internals")]
pub fn file(name: &str) -> Option<&'static [u8]> {
    FILES.iter().find(|(listed, _)| listed.strip_prefix("native/") == Some(name)).map(|(_, content)| *content)
}

/// The names of the sources with this ending in one folder of `native/`.
pub fn sources_in(folder: &str, ending: &str) -> Vec<&'static str> {
    let names = FILES.iter().map(|(name, _)| *name);
    names.filter(|name| name.starts_with(&format!("native/{folder}/")) && name.ends_with(ending)).collect()
}

/// Copies all sources into the work folder, where an edit during the build cannot reach them.
pub fn stage(tree: &Tree, work_dir: &Path) -> Result<()> {
    files::mirror(&tree.files, &work_dir.join("ggml"))?;
    let ours = files().into_iter().map(|(name, content)| (name["native/".len()..].into(), content));
    files::mirror(&ours.collect(), &work_dir.join("native"))
}
