//! How long jobs take, in tenths of a second. Only the ratios matter: they put long jobs first, and scale the time
//! left. They change little between versions of ggml.

use crate::exec::job::{Graph, Job};
use crate::plan::data::Kind;
use crate::util::files::base_name;

/// The start of a file's name, and the costs of its CPU side and of one chip. The first match counts.
const COSTS: &[(&str, u32, u32)] = &[
    ("joined-mmq", 10, 180),
    ("joined-mmf", 8, 100),
    ("joined", 10, 55),
    ("fattn-tile-instance", 5, 130),
    ("fattn-mma", 3, 125),
    ("mmq-instance", 5, 40),
    ("mmf-instance", 3, 25),
    ("fattn-vec", 3, 40),
    ("mmvq.cu", 15, 170),
    ("mmvf.cu", 15, 115),
    // In older trees this one file has all the float products, so it must start first.
    ("mmf.cu", 20, 200),
    ("binbcast.cu", 20, 45),
    ("blas.hip", 10, 50),
    ("ggml-cuda.cu", 45, 10),
    ("ops.cpp", 100, 0),
    ("repack.cpp", 60, 0),
    ("ggml-quants.c", 70, 0),
    ("tiled.cpp", 55, 0),
    ("sgemm.cpp", 45, 0),
    ("runtime.cpp", 35, 0),
    ("", 5, 8),
];

/// A command without a precompiled header spends this long on ggml's.
const READING_HEADERS: u32 = 20;

pub fn estimate(job: &Job<Kind>, graph: &Graph<Kind>) -> u32 {
    let row = COSTS.iter().find(|(start, ..)| base_name(&job.inputs[0]).starts_with(start));
    let &(_, cpu_side, one_chip) = row.expect("the last row matches any name");
    match job.kind {
        Kind::Cpu | Kind::HipCpuSide => cpu_side,
        // The front end and the optimiser are two fifths of a compile, and code generation the rest.
        Kind::Bitcode => one_chip * 2 / 5,
        Kind::HipDevice(_) => job.after.first().map_or(one_chip, |bitcode| graph.jobs[*bitcode].cost * 3 / 2),
        Kind::HipWhole | Kind::Cuda => cpu_side + one_chip + 2 * READING_HEADERS,
        Kind::Precompile => READING_HEADERS,
        Kind::Bundle | Kind::Assemble => 1,
    }
}
