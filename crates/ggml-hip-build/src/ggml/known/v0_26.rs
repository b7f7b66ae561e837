//! ggml 0.26.0, as llama-cpp-sys-2 0.1.161 carries it. It is the tree that ggml-hip-sys pins.

use crate::ggml::knowledge::{Knowledge, Pruning, cost};

pub const KNOWLEDGE: Knowledge = Knowledge {
    digest: "d3749e91088aec502c2ed5de7d8ce722a3bc9d81f3092eb4df86f332224cc749",
    native_dirs: &["0.26"],
    pruning,
    split_units: Some(("fattn-mma-halves.h", LONGEST)),
    joined_units: &[
        "argsort cpy im2col norm pad rope",
        "add-id arange argmax clamp col2im-1d concat conv-transpose-1d",
        "conv2d convert count-equal cross-entropy-loss cumsum diag diagmask dsv4-hc fill fwht mean",
        "conv2d-dw gated_delta_net gla lightning-indexer mmid moe-weighted-reduction opt-step-adamw opt-step-sgd",
        "conv2d-transpose getrows out-prod pad_reflect_1d pool1d pool2d quantize roll set snake softcap sum",
        "conv3d set-rows solve_tri ssm-conv sumrows top-k",
        "ssm-scan tri tsembd unary upscale wkv",
        "q1_0 q2_0 q4_0 q4_1",
        "q5_0 q5_1 q8_0 mxfp4 nvfp4",
        "q2_k q3_k q4_k q5_k q6_k",
        "iq1_s iq2_xxs iq2_xs iq3_xxs",
        "iq2_s iq3_s",
        "iq4_nl iq4_xs",
        "ncols_1 ncols_2 ncols_3 ncols_4 ncols_5 ncols_6",
        "ncols_7 ncols_9",
        "ncols_8 ncols_10 ncols_11 ncols_12",
        "ncols_13 ncols_14 ncols_15 ncols_16",
    ],
    idle_files: &["ncols1_1-ncols2_8", "ncols1_2-ncols2_4", "ncols1_4-ncols2_2", "ncols1_8-ncols2_1"],
    costs: &[
        ("joined-mmq", cost(10, 180)),
        ("joined-mmf", cost(8, 100)),
        ("joined", cost(10, 55)),
        ("fattn-tile-instance", cost(5, 130)),
        ("fattn-mma", cost(3, 125)),
        ("mmq-instance", cost(5, 40)),
        ("mmf-instance", cost(3, 25)),
        ("fattn-vec", cost(3, 40)),
        ("mmvq.cu", cost(15, 170)),
        ("mmvf.cu", cost(15, 115)),
        ("binbcast.cu", cost(20, 45)),
        ("blas.hip", cost(10, 50)),
        ("ggml-cuda.cu", cost(45, 10)),
        ("ops.cpp", cost(100, 0)),
        ("repack.cpp", cost(60, 0)),
        ("ggml-quants.c", cost(70, 0)),
        ("tiled.cpp", cost(55, 0)),
        ("sgemm.cpp", cost(45, 0)),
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
        ["mmq", "instance", weights] => ("quantised-products.h", vec![type_define("MMQ_TYPE", weights)]),
        ["mmf", "instance", columns] => ("float-products.h", vec![columns.replace("ncols_", "COLUMNS=")]),
        ["fattn", "mma", "f16", "instance", columns, heads] => {
            ("attention-matrix.h", vec![columns.replace("ncols1_", "COLUMNS="), heads.replace("ncols2_", "HEADS=")])
        }
        ["fattn", "tile", "instance", keys, values] => {
            ("attention-tile.h", vec![keys.replace("dkq", "KEYS="), values.replace("dv", "VALUES=")])
        }
        ["fattn", "vec", "instance", keys, values] => {
            ("attention-vector.h", vec![type_define("KEYS", keys), type_define("VALUES", values)])
        }
        ["mmvf"] => ("float-vectors.h", Vec::new()),
        ["fattn"] => ("attention-choice.h", Vec::new()),
        ["mmvq"] => ("quantised-vectors.h", Vec::new()),
        _ => return None,
    })
}

fn type_define(name: &str, ggml_type: &str) -> String {
    format!("{name}=GGML_TYPE_{}", ggml_type.to_uppercase())
}
