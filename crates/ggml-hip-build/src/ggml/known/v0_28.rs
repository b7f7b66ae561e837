//! ggml 0.28.0, as llama-cpp-sys-4 0.11.0 carries it. Only its quantised products differ from those of 0.26.

use crate::ggml::knowledge::Knowledge;
use crate::ggml::known::v0_26;

pub const KNOWLEDGE: Knowledge = Knowledge {
    digest: "22aa43acee546eaba386521b61d81df9af465e8d3deb3dba667d271963c31e48",
    native_files: &[
        "0.26/attention.h",
        "0.26/attention-choice.h",
        "0.26/attention-matrix.h",
        "0.26/attention-tile.h",
        "0.26/attention-vector.h",
        "0.26/fattn.h",
        "0.26/fattn-instance.h",
        "0.26/fattn-mma-instance.h",
        "0.26/fattn-mma-halves.h",
        "0.26/float-products.h",
        "0.26/float-vectors.h",
        "0.26/mmf-instance.h",
        "0.26/mmvq.h",
        "0.26/omitted-mmq.h",
        "0.28/mmq-instance.h",
    ],
    ..v0_26::KNOWLEDGE
};
