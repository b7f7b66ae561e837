//! The headers that we generate. They hold only names from our own tables, never the user's text.

use super::super::chips::CHIPS;
use super::super::settings::Settings;
use super::super::sources::pinned;
use super::super::targets::id::joined;
use super::Gpu;
use std::collections::BTreeMap;

pub const UNITS: &str = "generated/units/";
pub const EMPTY: &str = "generated/empty";
pub const CONFIG: &str = "generated/ggml-hip-config.h";
pub const KERNEL_SET: &str = "generated/ggml-hip-kernel-set.h";
pub const PROBE: &str = "generated/ggml-hip-probe.h";
/// What every kernel file of ggml starts by reading, and so what is precompiled.
pub const PRELUDE: &str = "generated/prelude.cuh";
pub const MMQ_PRELUDE: &str = "generated/mmq-prelude.cuh";

pub fn is_ggml_prelude(header: &str) -> bool {
    [PRELUDE, MMQ_PRELUDE].contains(&header)
}

pub fn headers(settings: &Settings, gpu: Gpu) -> BTreeMap<String, String> {
    let quoted = |text: &str| format!("\"{text}\"");
    let flag = |on: bool| u8::from(on).to_string();
    let version = [("GGML_VERSION", quoted(pinned("version"))), ("GGML_COMMIT", quoted("unknown"))];
    let mut headers =
        BTreeMap::from([("generated/ggml-version.h".into(), header(&version)), (EMPTY.into(), String::new())]);
    let omitted = settings.kernels.omitted_mmq();
    let each_omitted: Vec<_> = omitted.iter().map(|name| format!("X(GGML_TYPE_{})", name.to_uppercase())).collect();
    let kernel_set = [
        ("GGML_HIP_OMITS_MMQ", flag(!omitted.is_empty())),
        ("GGML_HIP_OMITS_ALL_MMQ", flag(settings.kernels.mmq.is_empty())),
        ("GGML_HIP_EACH_OMITTED_MMQ(X)", each_omitted.join(" ")),
        ("GGML_HIP_OMITS_MMF", flag(!settings.kernels.mmf)),
        ("GGML_HIP_OMITS_FLASH_ATTENTION", flag(!settings.kernels.flash_attention)),
    ];
    headers.insert(KERNEL_SET.into(), header(&kernel_set));
    if let Gpu::Nvidia(_) = gpu {
        headers.insert(CONFIG.into(), header(&[("GGML_HIP_WITH_CUBLAS", flag(settings.rocblas))]));
    }
    let Gpu::Amd(backend) = gpu else { return headers };

    let families: Vec<_> = CHIPS.iter().map(|chip| format!("{}={}", chip.name, chip.family.name())).collect();
    let config = [
        ("GGML_HIP_CHIP_FAMILIES", quoted(&families.join(","))),
        ("GGML_HIP_BUILT_TARGETS", quoted(&joined(&backend.targets, ","))),
        ("GGML_HIP_WITH_ROCBLAS", flag(settings.rocblas)),
        ("GGML_HIP_WITH_RCCL", flag(settings.options.rccl)),
        ("GGML_HIP_RUNTIME_LOADING", flag(settings.runtime_loading)),
        ("GGML_HIP_COMPRESSED_BUNDLES", flag(backend.technique.compress)),
    ];
    let hip = backend.rocm.install.version;
    let probe = [("GGML_HIP_CHOSEN_MAJOR", hip.major.to_string()), ("GGML_HIP_CHOSEN_MINOR", hip.minor.to_string())];
    headers.insert(CONFIG.into(), header(&config));
    headers.insert(PROBE.into(), header(&probe));
    headers.insert(PRELUDE.into(), "#include \"ggml-cuda/common.cuh\"\n".into());
    headers.insert(MMQ_PRELUDE.into(), "#include \"ggml-cuda/mmq.cuh\"\n".into());
    headers
}

fn header(defines: &[(&str, String)]) -> String {
    defines.iter().fold("#pragma once\n".into(), |text, (name, value)| format!("{text}#define {name} {value}\n"))
}
