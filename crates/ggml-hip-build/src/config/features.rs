//! The switches that a crate offers as Cargo features. A variable of the same meaning overrides each.

use crate::util::error::{Error, Result};
use ggml_hip_devices::chips::{CHIPS, Family};
use std::collections::BTreeSet;

/// Those besides the chips and families.
const OPTIONS: &[&str] = &["auto", "runtime-loading", "rocblas", "shared", "fa-all-quants", "openmp", "rccl", "rpc"];

#[derive(Debug, Clone, Default)]
pub struct Features(BTreeSet<String>);

impl Features {
    pub fn all_names() -> impl Iterator<Item = &'static str> {
        let families = Family::ALL.iter().map(|family| family.name());
        OPTIONS.iter().copied().chain(families).chain(CHIPS.iter().map(|chip| chip.name))
    }

    pub fn add(&mut self, name: &str) {
        self.0.insert(without_dots(name));
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(&without_dots(name))
    }

    pub fn check(&self) -> Result<()> {
        let known: Vec<&str> = Features::all_names().collect();
        let unknown = self.0.iter().find(|name| !known.iter().any(|known| without_dots(known) == **name));
        unknown.map_or(Ok(()), |name| Err(Error::unknown_value("features", name, &known)))
    }
}

/// The family `rdna3.5` is the feature `rdna3-5`.
fn without_dots(name: &str) -> String {
    name.replace('.', "-")
}
