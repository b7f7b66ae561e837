//! The files that we generate. They hold names from our own tables and from ggml's files, and other text only as numbers.

use crate::config::kernels::{HEAD_SIZES, KernelSet};
use crate::config::settings::Settings;
use crate::exec::job::Graph;
use crate::ggml::faults::{self, Repair};
use crate::ggml::kernel_files::{HEAD_SIZES_HEADER, KERNEL_SET_HEADER, Prelude, TREE_HEADER};
use crate::ggml::tree::Tree;
use crate::plan::data::Kind;
use crate::toolchain::gpu::Gpu;
use ggml_hip_devices::chips::CHIPS;
use std::collections::BTreeMap;
use std::fmt::Display;

pub const CONFIG: &str = "generated/ggml-hip-config.h";
pub const PROBE: &str = "generated/ggml-hip-probe.h";
pub const VERSION: &str = "generated/ggml-version.h";

pub fn prelude_file(prelude: Prelude) -> String {
    match prelude {
        Prelude::Common => "generated/prelude.cuh".into(),
        Prelude::Probe => "native/probe/prelude.h".into(),
    }
}

pub fn headers(settings: &Settings, ggml_version: &str, gpu: &Gpu, compress: bool) -> BTreeMap<String, String> {
    let quoted = |text: &str| format!("\"{text}\"");
    let version = [("GGML_VERSION", quoted(ggml_version)), ("GGML_COMMIT", quoted("unknown"))];
    let mut headers = BTreeMap::from([(VERSION.into(), header(&version))]);
    if let Gpu::Nvidia(_) = gpu {
        headers.insert(CONFIG.into(), header(&[("GGML_HIP_WITH_CUBLAS", flag(settings.rocblas))]));
    }
    let Gpu::Amd(rocm) = gpu else { return headers };

    let families: Vec<_> = CHIPS.iter().map(|chip| format!("{}={}", chip.name, chip.family.name())).collect();
    let config = [
        ("GGML_HIP_CHIP_FAMILIES", quoted(&families.join(","))),
        ("GGML_HIP_BUILT_TARGETS", quoted(&gpu.targets().join(","))),
        ("GGML_HIP_WITH_ROCBLAS", flag(rocm.has_rocblas)),
        ("GGML_HIP_WITH_RCCL", flag(settings.options.rccl)),
        ("GGML_HIP_RUNTIME_LOADING", flag(rocm.is_loaded_at_run_time)),
        ("GGML_HIP_COMPRESSED_BUNDLES", flag(compress)),
    ];
    let hip = rocm.install.version;
    let probe = [("GGML_HIP_CHOSEN_MAJOR", hip.major.to_string()), ("GGML_HIP_CHOSEN_MINOR", hip.minor.to_string())];
    headers.insert(CONFIG.into(), header(&config));
    headers.insert(PROBE.into(), header(&probe));
    headers.insert(prelude_file(Prelude::Common), "#include \"ggml-cuda/common.cuh\"\n".into());
    headers
}

/// The headers that tell the stand-ins what they stand in for.
pub fn kernel_set(kernels: &KernelSet, omitted_mmq: &[String]) -> [(String, String); 2] {
    let is_omitted = omitted_mmq.iter().map(|name| format!(" || type == GGML_TYPE_{}", name.to_uppercase()));
    let set = header(&[
        ("GGML_HIP_OMITS_TYPE(type)", format!("(false{})", String::from_iter(is_omitted))),
        ("GGML_HIP_OMITS_MMF", flag(!kernels.mmf)),
        ("GGML_HIP_HAS_FLOAT_EXPERTS", flag(kernels.experts)),
        ("GGML_HIP_HAS_SOFTCAP", flag(kernels.softcap)),
        ("GGML_HIP_EVERY_HEAD_SIZE", Vec::from_iter(HEAD_SIZES.iter().map(u32::to_string)).join(", ")),
    ]);
    let has_size = String::from_iter(kernels.head_sizes.iter().map(|size| format!(" || size == {size}")));
    // A set with every size that we can name also has those that are new in this tree.
    let sizes = header(&[
        ("GGML_HIP_HAS_HEAD_SIZE(size)", format!("({}{has_size})", kernels.has_every_head_size())),
        ("GGML_HIP_HAS_GROUPS", flag(kernels.groups)),
    ]);
    [(KERNEL_SET_HEADER.into(), set), (HEAD_SIZES_HEADER.into(), sizes)]
}

/// The header that tells the guard what to decline.
pub fn tree(tree: &Tree, unrepaired: &[&Repair]) -> (String, String) {
    (TREE_HEADER.into(), header(&faults::macros(tree, unrepaired)))
}

/// Generates one source that includes all of `sources`, so that the headers they share are read once.
pub fn add_unit(graph: &mut Graph<Kind>, name: &str, sources: &[&str]) -> String {
    let unit = format!("generated/units/{name}");
    // ggml's files are found as its headers are, which keeps their usual paths in its messages.
    let path = |source: &&str| source.strip_prefix("ggml/src/").map_or(format!("../../{source}"), String::from);
    graph.generated.insert(unit.clone(), sources.iter().map(|it| format!("#include \"{}\"\n", path(it))).collect());
    unit
}

/// Every byte is spelt as a number, so that no text can end the string.
pub fn c_string(text: &str) -> String {
    format!("\"{}\"", String::from_iter(text.bytes().map(|byte| format!("\\{byte:03o}"))))
}

fn flag(on: bool) -> String {
    u8::from(on).to_string()
}

fn header(defines: &[(impl Display, String)]) -> String {
    defines.iter().fold("#pragma once\n".into(), |text, (name, value)| format!("{text}#define {name} {value}\n"))
}
