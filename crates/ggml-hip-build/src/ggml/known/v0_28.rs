//! ggml 0.28.0, as llama-cpp-sys-4 0.11.0 carries it. Its quantised products differ from those of 0.26, and it has
//! sparse attention on CDNA.

use crate::ggml::knowledge::{Knowledge, Pruning};
use crate::ggml::known::v0_26;

pub const KNOWLEDGE: Knowledge = Knowledge {
    digest: "22aa43acee546eaba386521b61d81df9af465e8d3deb3dba667d271963c31e48",
    native_dirs: &["0.26", "0.28"],
    pruning,
    // The choice of sparse attention names the fourth.
    idle_files: &["ncols1_2-ncols2_4", "ncols1_4-ncols2_2", "ncols1_8-ncols2_1"],
    ..v0_26::KNOWLEDGE
};

fn pruning(name: &[&str]) -> Option<Pruning> {
    match name {
        // Sparse attention takes this tile for keys of 576, and with it the kernels that add up its parts.
        ["fattn", "mma", .., "ncols1_1", "ncols2_16"] => None,
        _ => v0_26::pruning(name),
    }
}
