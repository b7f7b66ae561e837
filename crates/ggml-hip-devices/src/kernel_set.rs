//! The optional kernels of a build. The engine reads a set, and the command `kernels` writes one.

use std::collections::BTreeSet;
use std::fmt;

/// The weight types that have a quantised-matmul instance in any listed tree.
pub const MMQ_TYPES: &[&str] = &[
    "q1_0", "q2_0", "q4_0", "q4_1", "q5_0", "q5_1", "q8_0", "q2_k", "q3_k", "q4_k", "q5_k", "q6_k", "iq1_s", "iq2_xxs",
    "iq2_xs", "iq2_s", "iq3_xxs", "iq3_s", "iq4_nl", "iq4_xs", "mxfp4", "nvfp4",
];

/// The sizes of a key that have flash attention in any listed tree.
pub const HEAD_SIZES: &[u32] = &[40, 64, 72, 80, 96, 112, 128, 192, 256, 320, 512, 576];

/// It prints as a value of `GGML_HIP_KERNELS`. The default is `lean`.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct KernelSet {
    pub mmq: BTreeSet<&'static str>,
    pub mmf: bool,
    pub head_sizes: BTreeSet<u32>,
    /// Whether attention can cap its scores, which doubles its kernels.
    pub softcap: bool,
}

impl KernelSet {
    pub fn full() -> KernelSet {
        let head_sizes = HEAD_SIZES.iter().copied().collect();
        KernelSet { mmq: MMQ_TYPES.iter().copied().collect(), mmf: true, head_sizes, softcap: true }
    }

    /// The same products, with all of attention or none.
    pub fn with_attention(self, is_wanted: bool) -> KernelSet {
        KernelSet { mmq: self.mmq, mmf: self.mmf, ..if is_wanted { KernelSet::full() } else { KernelSet::default() } }
    }

    pub fn has_attention(&self) -> bool {
        !self.head_sizes.is_empty()
    }

    pub fn has_every_head_size(&self) -> bool {
        self.head_sizes.len() == HEAD_SIZES.len()
    }
}

impl fmt::Display for KernelSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if *self == KernelSet::full() {
            return f.write_str("full");
        }
        f.write_str("lean")?;
        if self.mmq.len() == MMQ_TYPES.len() {
            f.write_str(",mmq")?;
        } else {
            self.mmq.iter().try_for_each(|name| write!(f, ",{name}"))?;
        }
        f.write_str(if self.mmf { ",mmf" } else { "" })?;
        if self.has_every_head_size() && self.softcap {
            return f.write_str(",fattn");
        }
        self.head_sizes.iter().try_for_each(|size| write!(f, ",fattn{size}"))?;
        f.write_str(if self.softcap { ",softcap" } else { "" })
    }
}
