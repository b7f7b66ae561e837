//! The kinds of source file, and the fixed sample of each.

/// A kind's name, the start of its files' paths, and its sample. The first match counts. Instances are sampled by
/// files whose time is near the mean of their kind. A joined unit must be in the sample whole or not at all.
const KINDS: &[(&str, &str, &[&str])] = &[
    ("mmq", "ggml/src/ggml-cuda/template-instances/mmq", &["mmq-instance-iq4_nl.cu", "mmq-instance-iq4_xs.cu"]),
    ("mmf", "ggml/src/ggml-cuda/template-instances/mmf", &["mmf-instance-ncols_7.cu", "mmf-instance-ncols_9.cu"]),
    ("fattn-mma", "ggml/src/ggml-cuda/template-instances/fattn-mma", &["fattn-mma-f16-instance-ncols1_4-ncols2_4.cu"]),
    ("fattn-tile", "ggml/src/ggml-cuda/template-instances/fattn-tile", &["fattn-tile-instance-dkq64-dv64.cu"]),
    ("fattn-vec", "ggml/src/ggml-cuda/template-instances/fattn-vec", &["fattn-vec-instance-q8_0-q8_0.cu"]),
    ("mmv", "ggml/src/ggml-cuda/mmv", &["mmvf.cu"]),
    ("binbcast", "ggml/src/ggml-cuda/binbcast", &["binbcast.cu"]),
    (
        "other kernels",
        "ggml/src/ggml-cuda/",
        &["acc.cu", "argsort.cu", "cpy.cu", "im2col.cu", "norm.cu", "pad.cu", "rope.cu", "softmax.cu"],
    ),
    (
        "core and CPU",
        "ggml/",
        &["ggml.c", "ggml-backend.cpp", "ggml-opt.cpp", "binary-ops.cpp", "vec.cpp", "sgemm.cpp"],
    ),
    // Upstream has no counterpart to these, so none may be left out.
    ("precompiled headers", "generated/prelude", &[]),
    ("precompiled headers", "native/cpu/ggml-hip-prelude", &[]),
    ("our own", "", &[]),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    let mut names: Vec<_> = KINDS.iter().map(|kind| kind.0).collect();
    names.dedup();
    names.into_iter()
}

fn row(source: &str) -> &'static (&'static str, &'static str, &'static [&'static str]) {
    KINDS.iter().find(|kind| source.starts_with(kind.1)).expect("every source lies in one of these folders")
}

pub fn of(source: &str) -> &'static str {
    row(source).0
}

pub fn is_in_sample(source: &str) -> bool {
    let sample = row(source).2;
    sample.is_empty() || sample.iter().any(|name| source.rsplit('/').next() == Some(name))
}
