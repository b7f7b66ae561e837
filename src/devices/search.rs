//! Where a build with the feature `runtime-loading` looked for ROCm's libraries.

use std::path::PathBuf;

/// One place where a library was looked for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// `HIP`, `comgr`, `rocBLAS` or `hipBLAS`.
    pub library: String,
    /// Why there: a variable's name, or `process`, `program`, `rocm`, `system` or `usual`.
    pub origin: String,
    /// The file, or the folder if it has none.
    pub path: PathBuf,
    /// What came of it.
    pub outcome: Outcome,
    /// Why it was not loaded, for people to read. `None` if it was, or is absent.
    pub detail: Option<String>,
}

/// What came of an [`Attempt`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// The library was loaded.
    Loaded,
    /// The folder does not have it.
    Absent,
    /// The folder was not searched: its path is relative, or the program has raised privileges.
    Skipped,
    /// It is of another major version than the program was built for, or needs one.
    WrongVersion,
    /// It is damaged, or lacks a function or another library.
    Unloadable,
    /// It would be of no use, as a rocBLAS without kernels for the GPU is.
    NotUsed,
}

impl Outcome {
    /// A stable name, as in the output of `ggml-hip doctor --json`.
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Loaded => "loaded",
            Outcome::Absent => "absent",
            Outcome::Skipped => "skipped",
            Outcome::WrongVersion => "wrong-version",
            Outcome::Unloadable => "unloadable",
            Outcome::NotUsed => "not-used",
        }
    }
}
