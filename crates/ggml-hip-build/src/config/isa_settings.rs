//! The variables that ask for the kernels' assembly, or supply edited copies of it.

use crate::util::env::{Env, list_items};
use crate::util::error::{Error, Result};
use glob::Pattern;
use std::path::PathBuf;

#[derive(Debug, Clone, Default)]
pub struct IsaSettings {
    pub dump: Option<PathBuf>,
    /// The files to dump; all if there are none.
    pub files: Vec<Pattern>,
    pub source_lines: bool,
    pub patch: Option<PathBuf>,
}

impl IsaSettings {
    pub fn read(env: &Env) -> Result<IsaSettings> {
        let pattern = |item: String| {
            Pattern::new(&item).map_err(|cause| {
                Error::new(format!("GGML_HIP_DUMP_ISA_FILES: {item:?} is not valid: {cause}"))
                    .fix("list file names, with * and ? as wildcards: scale.cu,mmq-instance-q4*")
            })
        };
        let files = list_items(env.text("GGML_HIP_DUMP_ISA_FILES")?.unwrap_or_default());
        Ok(IsaSettings {
            dump: env.path("GGML_HIP_DUMP_ISA")?,
            files: files.into_iter().map(pattern).collect::<Result<_>>()?,
            source_lines: env.switch("GGML_HIP_DUMP_ISA_LINES")?.unwrap_or(false),
            patch: env.path("GGML_HIP_PATCH_ISA")?,
        })
    }

    /// The variable that asks for either, if one does.
    pub fn variable(&self) -> Option<&'static str> {
        self.patch.as_ref().map(|_| "GGML_HIP_PATCH_ISA").or(self.dump.as_ref().map(|_| "GGML_HIP_DUMP_ISA"))
    }
}
