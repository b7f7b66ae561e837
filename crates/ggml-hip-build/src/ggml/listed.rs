//! The trees whose pruning has been proved. `cargo xtask teach` prints the row for another.

/// What a build may assume of one tree, beyond what it can read from the files or ask the compiler.
#[derive(Debug, Clone, Copy, Default)]
pub struct Listed {
    /// The digest of `src/ggml-cuda`. A version number does not identify a tree: projects carry patched copies.
    pub digest: &'static str,
    /// The headers of `native/prune` that fit it.
    pub pruning: &'static [&'static str],
    /// The instances that keep all their kernels, because some chip launches one that their header would prune.
    pub unpruned: &'static [&'static str],
    /// The instances that no other file names once it is pruned, and that are therefore not compiled.
    pub idle: &'static [&'static str],
    /// Whether its short files can be compiled together.
    pub joins: bool,
}

#[rustfmt::skip]
pub const LISTED: &[Listed] = &[
    // ggml 0.9.5 of whisper-rs-sys 0.15.0
    Listed {
        digest: "45535f6d32f8e213737f995a653236867daa53fd2f618b581d7900ce9557a080",
        pruning: &["quantised-products-by-width.h", "float-products-in-one-file.h", "attention-without-matrix.h", "attention-without-bodies.h"],
        unpruned: &[],
        idle: &["ncols1_1-ncols2_16", "ncols1_1-ncols2_8", "ncols1_16-ncols2_1", "ncols1_16-ncols2_2", "ncols1_16-ncols2_4", "ncols1_2-ncols2_16", "ncols1_2-ncols2_4", "ncols1_2-ncols2_8", "ncols1_32-ncols2_1", "ncols1_32-ncols2_2", "ncols1_4-ncols2_16", "ncols1_4-ncols2_2", "ncols1_4-ncols2_4", "ncols1_4-ncols2_8", "ncols1_64-ncols2_1", "ncols1_8-ncols2_1", "ncols1_8-ncols2_2", "ncols1_8-ncols2_4", "ncols1_8-ncols2_8"],
        joins: true,
    },
    // ggml 0.24.0 of llama-cpp-sys-2 0.1.157 to 0.1.159
    Listed {
        digest: "9d0709dfbcac7c04749018ac0ba95f04e4e6f0fb62db19c044d7d434b04413a2",
        pruning: &["quantised-products.h", "float-products.h", "quantised-vectors.h", "float-vectors.h", "attention-choice.h", "attention-matrix.h", "attention-tile.h", "attention-vector.h"],
        unpruned: &[],
        idle: &["ncols1_1-ncols2_8", "ncols1_2-ncols2_4", "ncols1_4-ncols2_2", "ncols1_8-ncols2_1"],
        joins: true,
    },
    // ggml 0.26.0 of llama-cpp-sys-2 0.1.160 and 0.1.161, which ggml-hip-sys pins
    Listed {
        digest: "d3749e91088aec502c2ed5de7d8ce722a3bc9d81f3092eb4df86f332224cc749",
        pruning: &["quantised-products-4-bit.h", "float-products.h", "quantised-vectors.h", "float-vectors.h", "attention-choice.h", "attention-matrix.h", "attention-tile.h", "attention-vector.h"],
        unpruned: &[],
        idle: &["ncols1_1-ncols2_8", "ncols1_2-ncols2_4", "ncols1_4-ncols2_2", "ncols1_8-ncols2_1"],
        joins: true,
    },
    // ggml 0.28.0 of llama-cpp-sys-4 0.10.0 and 0.11.0
    Listed {
        digest: "22aa43acee546eaba386521b61d81df9af465e8d3deb3dba667d271963c31e48",
        pruning: &["quantised-products-fused.h", "float-products.h", "quantised-vectors.h", "float-vectors.h", "attention-choice.h", "attention-matrix.h", "attention-tile.h", "attention-vector.h"],
        unpruned: &["ncols1_1-ncols2_16"],
        idle: &["ncols1_2-ncols2_4", "ncols1_4-ncols2_2", "ncols1_8-ncols2_1"],
        joins: true,
    },
];
