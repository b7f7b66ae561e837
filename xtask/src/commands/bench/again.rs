//! The builds that follow a cold one.

use super::Bench;
use super::measure::{self, Measure};
use cargo_ggml_hip::cargo_messages;
use std::process::{Command, Stdio};
use xtask::engine::cache::Store;
use xtask::engine::error::{Error, Result};
use xtask::engine::files;

impl Bench {
    /// The real build script in an empty output folder, and how many cache entries it added. The time
    /// includes Cargo's own, and rustc's check of the crate.
    pub fn build_script(&self, cache: &str) -> Result<(Measure, usize)> {
        let cache = self.dir.path().join(cache);
        let cargo = |limit: &str| {
            let mut cargo = Command::new("cargo");
            cargo.args(["check", "--quiet", "--package=ggml-hip-sys"]).current_dir(xtask::checkout());
            cargo.env("GGML_HIP_ARCHS", &self.chip).env("GGML_HIP_KERNELS", "full").env("GGML_HIP_CACHE", &cache);
            // Changing this makes Cargo run the script again, and changes nothing else.
            cargo.env("GGML_HIP_CACHE_SIZE", limit);
            cargo
        };
        let entries = || Store::at(&cache).files().len();
        let before = entries();
        let out_dir = cargo_messages::read(&mut cargo("100G"))?
            .and_then(|mut built| built.out_dirs.pop())
            .filter(|dir| dir.to_string_lossy().contains("ggml-hip-sys-"))
            .ok_or_else(|| Error::new("Cargo named no output folder"))?;
        files::remove_dir(&out_dir)?;
        let measure = measure::of_command(cargo("101G").stdout(Stdio::null()))?;
        Ok((measure, entries() - before))
    }
}
