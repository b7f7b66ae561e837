//! `GGML_HIP_KERNELS`: which of the optional kernel instances are built.

use crate::config::host_settings::HostSettings;
use crate::util::env::{Env, list_items};
use crate::util::error::{Error, Result};
pub use ggml_hip_devices::kernel_set::{HEAD_SIZES, KernelSet, MMQ_TYPES};

/// `given` overrides the variable.
pub fn read(env: &Env, given: Option<KernelSet>, host: Option<&HostSettings>) -> Result<KernelSet> {
    let default = if host.is_some_and(|host| host.project == "whisper.cpp") { "whisper" } else { "full" };
    let mut set = given.map_or_else(|| parse(env.text("GGML_HIP_KERNELS")?.unwrap_or(default)), Ok)?;
    // Upstream compiles empty kernels for this; leaving them out behaves the same and costs nothing.
    if env.switch("GGML_CUDA_FA")? == Some(false) {
        set = set.with_attention_of(KernelSet::default());
    }
    set.softcap &= set.has_attention();
    Ok(set)
}

pub fn parse(text: &str) -> Result<KernelSet> {
    let sized = Vec::from_iter(HEAD_SIZES.iter().map(|size| format!("fattn{size}")));
    let invalid = |item: &str| {
        let sized = Vec::from_iter(sized.iter().map(String::as_str));
        let valid =
            [&["full", "lean", "whisper", "mmq", "mmf", "mmf-dense", "fattn", "softcap"], MMQ_TYPES, &sized].concat();
        let error = match names_a_model(item) {
            true => Error::new(format!("GGML_HIP_KERNELS: {item:?} names a model or its quantisation, not kernels")),
            false => Error::unknown_value("GGML_HIP_KERNELS", item, &valid),
        };
        error.fix(
            "`cargo ggml-hip kernels MODEL` prints the set that a model needs, with all its weight types and attention",
        )
    };
    let items = list_items(&text.replace('+', ","));
    if items.is_empty() {
        return Err(invalid(text));
    }
    let mut set = if items.iter().any(|item| item == "whisper") { KernelSet::whisper() } else { KernelSet::default() };
    for item in items {
        match item.as_str() {
            "lean" | "whisper" => {}
            "full" => set = KernelSet::full(),
            "mmq" => set.mmq.extend(MMQ_TYPES),
            "mmf" => (set.mmf, set.experts) = (true, true),
            "mmf-dense" | "mmf_dense" => set.mmf = true,
            "fattn" => set = set.with_attention_of(KernelSet::full()),
            "softcap" => set.softcap = true,
            other => match sized.iter().position(|name| *name == other.replace(['-', '_'], "")) {
                Some(place) => {
                    set.head_sizes.insert(HEAD_SIZES[place]);
                    set.groups = true;
                }
                None => {
                    set.mmq.extend([MMQ_TYPES.iter().find(|name| **name == other).ok_or_else(|| invalid(other))?])
                }
            },
        }
    }
    Ok(set)
}

/// A file called Q4_K_M holds several weight types and needs attention, so the nearest type would be bad advice.
fn names_a_model(item: &str) -> bool {
    let item = item.replace(['_', '-'], "");
    let endings = ["ks", "km", "kl", "kxl", "1m", "2m", "3m", "3xs", "f16", "fp16", "f32", ".gguf", ".bin"];
    endings.iter().any(|ending| item.ends_with(ending))
}
