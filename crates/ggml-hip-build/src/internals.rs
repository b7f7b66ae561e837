//! What the feature `internals` opens. No module of the engine uses this one.

pub use crate::{config::*, exec::*, ggml::*, output::*, plan::*, toolchain::*, util::*};

pub mod pipeline {
    pub use crate::pipeline::*;
}

use crate::config::builder::Config;
use crate::ggml::tree::{BACKEND_DIR, Tree};
use std::path::Path;

/// Stops the build's warnings from being printed, and returns the list in which they gather.
pub fn collect_warnings(config: &mut Config) -> error::Warnings {
    config.warnings = error::Warnings::default();
    config.warnings.clone()
}

/// Writes the files that a build reads, with their licence.
pub fn copy_tree(tree: &Tree, dir: &Path) -> error::Result<()> {
    let licence = tree.licence();
    files::mirror(&tree.files, dir)?;
    files::write(&dir.join("LICENSE"), licence)
}

/// The tree's row if it is listed, and otherwise the digest that a row for it needs.
pub fn row_of(tree: &Tree) -> Result<listed::Listed, String> {
    tree.listed.ok_or_else(|| tree.digest(BACKEND_DIR))
}

/// The tree as if this row were in the list.
pub fn with_row(tree: &Tree, row: listed::Listed) -> Tree {
    Tree { listed: Some(row), ..tree.clone() }
}
