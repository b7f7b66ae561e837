//! The switches that a crate offers as Cargo features. A variable of the same meaning overrides each.

use crate::util::error::{Error, Result};
use ggml_hip_devices::chips::{CHIPS, Chip, Family};
use std::collections::BTreeSet;
use std::str::FromStr;

/// A Cargo feature of `ggml-hip-sys`. It parses from the feature's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Feature {
    /// Builds for the CPU alone where there is no ROCm, instead of failing.
    Auto,
    /// Finds ROCm's libraries when the program starts, so that it also starts where there are none.
    RuntimeLoading,
    /// Uses hipBLAS and rocBLAS on the devices that they cover.
    Rocblas,
    /// Links ggml as shared libraries.
    Shared,
    /// Flash attention for every pair of K and V types.
    FaAllQuants,
    /// OpenMP threads in the CPU backend.
    Openmp,
    /// All-reduce between GPUs through RCCL.
    Rccl,
    /// ggml's backend for the devices of other machines.
    Rpc,
    /// Builds for these chips, unless a variable names any.
    Family(Family),
    /// Builds for this chip, unless a variable names any.
    Chip(Chip),
}

pub type Features = BTreeSet<Feature>;

const SWITCHES: [(&str, Feature); 8] = [
    ("auto", Feature::Auto),
    ("runtime-loading", Feature::RuntimeLoading),
    ("rocblas", Feature::Rocblas),
    ("shared", Feature::Shared),
    ("fa-all-quants", Feature::FaAllQuants),
    ("openmp", Feature::Openmp),
    ("rccl", Feature::Rccl),
    ("rpc", Feature::Rpc),
];

/// Every feature, with its name.
pub fn all() -> impl Iterator<Item = (&'static str, Feature)> {
    let families = Family::ALL.iter().map(|family| (family.name(), Feature::Family(*family)));
    SWITCHES.into_iter().chain(families).chain(CHIPS.iter().map(|chip| (chip.name, Feature::Chip(*chip))))
}

impl FromStr for Feature {
    type Err = Error;

    fn from_str(text: &str) -> Result<Feature> {
        // The family `rdna3.5` is the feature `rdna3-5`.
        let found = all().find(|(name, _)| name.replace('.', "-") == text.replace('.', "-"));
        let unknown = || Error::unknown_value("features", text, &Vec::from_iter(all().map(|(name, _)| name)));
        found.map(|(_, feature)| feature).ok_or_else(unknown)
    }
}
