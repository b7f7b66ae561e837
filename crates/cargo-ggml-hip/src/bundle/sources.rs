//! A ROCm's files as the build saw them, which for Debian's was from within its namespace.

use crate::engine::error::Result;
use crate::engine::tool::{libraries_listed, output_of};
use crate::toolchain::Toolchain;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub struct Sources<'a> {
    toolchain: &'a Toolchain,
    root: PathBuf,
}

impl Sources<'_> {
    pub fn of(toolchain: &Toolchain) -> Sources<'_> {
        let root = if let Toolchain::Private(private) = toolchain { private.root() } else { "/".into() };
        Sources { toolchain, root }
    }

    /// Where we find what the build knew by this path. In the private ROCm, `/lib` is a link to `/usr/lib`.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        let relative = path.as_ref().strip_prefix("/").unwrap_or(path.as_ref());
        let in_usr = self.root.join("usr").join(relative);
        if relative.starts_with("lib") && in_usr.exists() { in_usr } else { self.root.join(relative) }
    }

    /// The libraries that the system's loader would bring along with this one, each by the name that asks for it.
    pub fn dependencies(&self, library: &Path) -> Result<BTreeMap<String, PathBuf>> {
        let listing = output_of(self.toolchain.command("ldd").arg(library))?;
        Ok(libraries_listed(&listing).into_iter().map(|(name, place)| (name, self.path(place))).collect())
    }
}
