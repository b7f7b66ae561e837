//! ggml 0.9.5, as whisper-rs-sys 0.15.0 carries it.

use crate::ggml::knowledge::{Knowledge, Pruning, cost};
use crate::ggml::known::v0_26;

pub const KNOWLEDGE: Knowledge = Knowledge {
    digest: "45535f6d32f8e213737f995a653236867daa53fd2f618b581d7900ce9557a080",
    native_dirs: &["0.26", "0.9.5"],
    pruning,
    split_units: None,
    joined_units: &[],
    idle_files: &[],
    costs: &[
        ("mmf.cu", cost(20, 700)),
        ("fattn-tile-instance", cost(5, 150)),
        ("mmq-instance", cost(10, 80)),
        ("fattn-vec", cost(10, 55)),
        ("mmvq.cu", cost(15, 150)),
        ("mmvf.cu", cost(15, 115)),
        ("binbcast.cu", cost(20, 45)),
        ("blas.hip", cost(10, 50)),
        ("ggml-cuda.cu", cost(45, 10)),
    ],
};

fn pruning(name: &[&str]) -> Option<Pruning> {
    match name {
        ["mmf"] => Some(("mmf.h", Vec::new())),
        ["mmq", "instance", ..] => v0_26::pruning(name),
        ["fattn", "mma", ..] => v0_26::pruning(name).map(|(_, defines)| ("fattn-mma-instance.h", defines)),
        ["fattn", "tile" | "vec", "instance", ..] => Some(("fattn-instance.h", Vec::new())),
        _ => None,
    }
}
