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

/// The types that whisper.cpp's quantiser writes.
pub const WHISPER_TYPES: &[&str] = &["q4_0", "q4_1", "q5_0", "q5_1", "q8_0", "q2_k", "q3_k", "q4_k", "q5_k", "q6_k"];

/// It prints as a value of `GGML_HIP_KERNELS`. The default is `lean`.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct KernelSet {
    pub mmq: BTreeSet<&'static str>,
    pub mmf: bool,
    /// Whether `mmf` has its products by expert, which are most of it.
    pub experts: bool,
    pub head_sizes: BTreeSet<u32>,
    /// Whether attention has the kernels for heads that share their keys. Only `whisper` has attention without them.
    pub groups: bool,
    /// Whether attention can cap its scores, which doubles its kernels.
    pub softcap: bool,
}

impl KernelSet {
    pub fn full() -> KernelSet {
        let (mmq, head_sizes) = (MMQ_TYPES.iter().copied().collect(), HEAD_SIZES.iter().copied().collect());
        KernelSet { mmq, mmf: true, experts: true, head_sizes, groups: true, softcap: true }
    }

    /// All that whisper.cpp launches for the models that its own tools make.
    pub fn whisper() -> KernelSet {
        let mmq = WHISPER_TYPES.iter().copied().collect();
        KernelSet { mmq, mmf: true, head_sizes: [64].into(), ..KernelSet::default() }
    }

    /// The same products, with the attention of another set.
    pub fn with_attention_of(self, other: KernelSet) -> KernelSet {
        KernelSet { mmq: self.mmq, mmf: self.mmf, experts: self.experts, ..other }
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
        let is_whispers = self.has_attention() && !self.groups;
        let (name, base) = if is_whispers { ("whisper", KernelSet::whisper()) } else { ("lean", KernelSet::default()) };
        f.write_str(name)?;
        if self.mmq.len() == MMQ_TYPES.len() {
            f.write_str(",mmq")?;
        } else {
            self.mmq.difference(&base.mmq).try_for_each(|name| write!(f, ",{name}"))?;
        }
        if self.experts {
            f.write_str(",mmf")?;
        } else if self.mmf && !base.mmf {
            f.write_str(",mmf-dense")?;
        }
        if self.has_every_head_size() && self.softcap {
            return f.write_str(",fattn");
        }
        self.head_sizes.difference(&base.head_sizes).try_for_each(|size| write!(f, ",fattn{size}"))?;
        f.write_str(if self.softcap { ",softcap" } else { "" })
    }
}
