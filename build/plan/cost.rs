//! Rough compile times. Only their ratios matter: they put long jobs first and scale the time left.

use super::Kind;

/// The start of a file's name, then tenths of a second for its host side and for one chip. The first match counts.
const COSTS: &[(&str, u32, u32)] = &[
    ("fattn-tile-instance", 20, 190),
    ("fattn-mma", 10, 125),
    ("mmq-instance", 10, 40),
    ("mmf-instance", 10, 55),
    ("fattn-vec", 10, 55),
    ("mmvq.cu", 70, 190),
    ("mmvf.cu", 45, 115),
    ("binbcast.cu", 120, 45),
    ("blas.hip", 10, 50),
    ("getrows.cu", 20, 35),
    ("ggml-cuda.cu", 45, 10),
    ("mmq.cu", 40, 5),
    ("ops.cpp", 100, 0),
    ("repack.cpp", 60, 0),
    ("ggml-quants.c", 70, 0),
    ("tiled.cpp", 55, 0),
    ("sgemm.cpp", 45, 0),
    ("ggml-backend-meta.cpp", 45, 0),
    ("gguf.cpp", 40, 0),
    ("runtime.cpp", 35, 0),
    ("", 5, 8),
];

pub fn estimate(source: &str, kind: Kind) -> u32 {
    let name = source.rsplit('/').next().unwrap_or(source);
    let &(_, host, device) =
        COSTS.iter().find(|(start, ..)| name.starts_with(start)).expect("the last row matches all");
    match kind {
        Kind::Host | Kind::HipHost => host,
        Kind::HipDevice => device,
        Kind::HipWhole | Kind::Cuda => host + device + 40,
        Kind::Precompile => 20,
        Kind::Bundle | Kind::Assemble => 1,
    }
}
