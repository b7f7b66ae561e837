//! ggml 0.28.0, as llama-cpp-sys-4 0.11.0 carries it. Only its quantised products differ from those of 0.26.

use crate::ggml::knowledge::Knowledge;
use crate::ggml::known::v0_26;

pub const KNOWLEDGE: Knowledge = Knowledge {
    digest: "22aa43acee546eaba386521b61d81df9af465e8d3deb3dba667d271963c31e48",
    native_dirs: &["0.26", "0.28"],
    ..v0_26::KNOWLEDGE
};
