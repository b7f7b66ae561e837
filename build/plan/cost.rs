//! Rough compile times. Only their ratios matter: they put long jobs first and scale the time left.

use super::Kind;

/// The start of a file's name, then tenths of a second for its host side and for one chip. The first match counts.
const COSTS: &[(&str, u32, u32)] = &[
    ("fattn-tile-instance", 40, 180),
    ("fattn-mma", 20, 150),
    ("mmq-instance", 55, 100),
    ("mmf-instance", 25, 55),
    ("fattn-vec", 10, 80),
    ("mmvq.cu", 80, 300),
    ("mmvf.cu", 40, 100),
    ("ggml-cuda.cu", 60, 15),
    ("ops.cpp", 100, 0),
    ("repack.cpp", 60, 0),
    ("sgemm.cpp", 60, 0),
    ("ggml-quants.c", 60, 0),
    ("", 5, 10),
];

pub fn estimate(source: &str, kind: Kind) -> u32 {
    let name = source.rsplit('/').next().unwrap_or(source);
    let &(_, host, device) =
        COSTS.iter().find(|(start, ..)| name.starts_with(start)).expect("the last row matches all");
    match kind {
        Kind::Host | Kind::HipHost => host,
        Kind::HipDevice => device,
        Kind::HipWhole => host + device + 40,
        Kind::Precompile => 20,
        Kind::Bundle => 1,
    }
}
