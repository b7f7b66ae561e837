//! `GGML_HIP_KERNELS`: which of the optional kernel instances are built.

use crate::util::env::{Env, list_items};
use crate::util::error::{Error, Result};
use std::collections::BTreeSet;
use std::fmt;

/// The weight types that have a quantised-matmul instance in any tree that we know.
pub const MMQ_TYPES: &[&str] = &[
    "q1_0", "q2_0", "q4_0", "q4_1", "q5_0", "q5_1", "q8_0", "q2_k", "q3_k", "q4_k", "q5_k", "q6_k", "iq1_s", "iq2_xxs",
    "iq2_xs", "iq2_s", "iq3_xxs", "iq3_s", "iq4_nl", "iq4_xs", "mxfp4", "nvfp4",
];

#[derive(Debug, Clone, PartialEq, Default)]
pub struct KernelSet {
    pub mmq: BTreeSet<&'static str>,
    pub mmf: bool,
    pub flash_attention: bool,
}

impl KernelSet {
    pub fn full() -> KernelSet {
        KernelSet { mmq: MMQ_TYPES.iter().copied().collect(), mmf: true, flash_attention: true }
    }

    pub fn read(env: &Env) -> Result<KernelSet> {
        let mut set = env.text("GGML_HIP_KERNELS")?.map_or_else(|| Ok(KernelSet::full()), KernelSet::parse)?;
        // Upstream compiles empty kernels for this; leaving them out behaves the same and costs nothing.
        set.flash_attention &= env.switch("GGML_CUDA_FA")?.unwrap_or(true);
        Ok(set)
    }

    pub fn parse(text: &str) -> Result<KernelSet> {
        let invalid = |item: &str| {
            let valid = [&["full", "lean", "mmq", "mmf", "fattn"], MMQ_TYPES].concat();
            Error::unknown_value("GGML_HIP_KERNELS", item, &valid)
        };
        let items = list_items(&text.replace('+', ","));
        if items.is_empty() {
            return Err(invalid(text));
        }
        let mut set = KernelSet::default();
        for item in items {
            match item.as_str() {
                "lean" => {}
                "full" => set = KernelSet::full(),
                "mmq" => set.mmq.extend(MMQ_TYPES),
                "mmf" => set.mmf = true,
                "fattn" => set.flash_attention = true,
                other => {
                    set.mmq.extend([MMQ_TYPES.iter().find(|name| **name == other).ok_or_else(|| invalid(other))?])
                }
            }
        }
        Ok(set)
    }
}

impl fmt::Display for KernelSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if *self == KernelSet::full() {
            return f.write_str("full");
        }
        let mut parts = vec!["lean"];
        if self.mmq.len() == MMQ_TYPES.len() {
            parts.push("mmq");
        } else {
            parts.extend(&self.mmq);
        }
        parts.extend(self.mmf.then_some("mmf"));
        parts.extend(self.flash_attention.then_some("fattn"));
        f.write_str(&parts.join(","))
    }
}
