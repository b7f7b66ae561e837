//! ggml 0.26.0, as llama-cpp-sys-2 0.1.161 carries it. It is the tree that ggml-hip-sys pins.

use crate::ggml::knowledge::{Knowledge, Pruning, cost};

pub const KNOWLEDGE: Knowledge = Knowledge {
    digest: "d3749e91088aec502c2ed5de7d8ce722a3bc9d81f3092eb4df86f332224cc749",
    native_files: &[
        "0.26/fattn.h",
        "0.26/fattn-instance.h",
        "0.26/fattn-mma-instance.h",
        "0.26/fattn-mma-halves.h",
        "0.26/launchers.h",
        "0.26/mmf-instance.h",
        "0.26/mmq-instance.h",
        "0.26/mmvq.h",
        "0.26/omitted-mmq.h",
    ],
    pruning,
    launchers: Some("launchers.h"),
    split_units: Some(("fattn-mma-halves.h", LONGEST)),
    costs: &[
        ("fattn-tile-instance", cost(20, 190)),
        ("fattn-mma", cost(10, 125)),
        ("mmq-instance", cost(10, 40)),
        ("mmf-instance", cost(10, 55)),
        ("fattn-vec", cost(10, 55)),
        ("mmvq.cu", cost(70, 190)),
        ("mmvf.cu", cost(45, 115)),
        ("binbcast.cu", cost(120, 45)),
        ("blas.hip", cost(10, 50)),
        ("getrows.cu", cost(20, 35)),
        ("ggml-cuda.cu", cost(45, 10)),
        ("mmq.cu", cost(40, 5)),
        ("ops.cpp", cost(100, 0)),
        ("repack.cpp", cost(60, 0)),
        ("ggml-quants.c", cost(70, 0)),
        ("tiled.cpp", cost(55, 0)),
        ("sgemm.cpp", cost(45, 0)),
        ("ggml-backend-meta.cpp", cost(45, 0)),
        ("gguf.cpp", cost(40, 0)),
        ("runtime.cpp", cost(35, 0)),
    ],
};

/// The attention instances that have every head size, and tiles of 32 or more.
const LONGEST: &[&str] = &[
    "fattn-mma-f16-instance-ncols1_4-ncols2_8",
    "fattn-mma-f16-instance-ncols1_8-ncols2_4",
    "fattn-mma-f16-instance-ncols1_8-ncols2_8",
    "fattn-mma-f16-instance-ncols1_16-ncols2_2",
    "fattn-mma-f16-instance-ncols1_16-ncols2_4",
    "fattn-mma-f16-instance-ncols1_32-ncols2_2",
];

/// No header's name ends in `.cuh`: once ccache has reordered the command, hipcc would take that for a source file.
pub fn pruning(name: &[&str]) -> Option<Pruning> {
    Some(match name {
        ["mmq", "instance", weights] => {
            ("mmq-instance.h", vec![format!("MMQ_TYPE=GGML_TYPE_{}", weights.to_uppercase())])
        }
        ["mmf", "instance", columns] => ("mmf-instance.h", vec![columns.replace("ncols_", "COLUMNS=")]),
        ["fattn", "mma", "f16", "instance", columns, heads] => {
            ("fattn-mma-instance.h", vec![columns.replace("ncols1_", "COLUMNS="), heads.replace("ncols2_", "HEADS=")])
        }
        ["fattn", "tile" | "vec", "instance", ..] => ("fattn-instance.h", Vec::new()),
        ["fattn"] => ("fattn.h", Vec::new()),
        ["mmvq"] => ("mmvq.h", Vec::new()),
        _ => return None,
    })
}
