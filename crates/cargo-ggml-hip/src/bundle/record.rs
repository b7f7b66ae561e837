//! What the build has told about itself.

use crate::engine::bundle::{DIR, RECORD};
use crate::engine::error::{Error, Result};
use crate::engine::files::{self, Contents};
use ggml_hip_devices::chips::Chip;
use std::collections::BTreeMap;
use std::path::PathBuf;

pub struct Record {
    /// Those of what is linked into the program, by name.
    pub licences: Contents,
    values: BTreeMap<String, String>,
}

impl Record {
    /// `out_dirs` are those of all build scripts.
    pub fn find(out_dirs: &[PathBuf]) -> Result<Record> {
        let dir = out_dirs.iter().map(|dir| dir.join(DIR)).find(|dir| dir.join(RECORD).is_file()).ok_or_else(|| {
            Error::new("this project builds no HIP backend that can be bundled")
                .fix("depend on ggml-hip-sys, ggml-hip-whisper or ggml-hip-llama")
                .fix("if it does, run `cargo update`, and unset GGML_HIP_CHECK_ONLY")
        })?;
        let mut licences = files::read_all(&dir, files::names(&dir, "*"))?;
        let text = String::from_utf8_lossy(&licences.remove(RECORD).unwrap_or_default()).into_owned();
        let values =
            text.lines().filter_map(|line| line.split_once('=')).map(|(key, value)| (key.into(), value.into()));
        Ok(Record { licences, values: values.collect() })
    }

    pub fn value(&self, key: &str) -> &str {
        self.values.get(key).map_or("", String::as_str)
    }

    pub fn is_for_windows(&self) -> bool {
        self.value("system").contains("-windows")
    }

    pub fn chips(&self) -> Vec<&'static Chip> {
        let mut chips = Vec::from_iter(self.value("targets").split(',').filter_map(Chip::find));
        chips.dedup();
        chips
    }
}
