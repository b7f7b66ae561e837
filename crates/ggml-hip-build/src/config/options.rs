//! Upstream's CMake options, under upstream's names and with upstream's meaning.

use crate::config::features::{Feature, Features};
use crate::util::env::{Env, list_items};
use crate::util::error::{Error, Result};

const ATTENTION_TYPES: &[&str] = &["q4_0", "q4_1", "q5_0", "q5_1", "q8_0", "bf16", "f16"];
pub const DEFAULT_ATTENTION_PAIRS: &[&str] = &["q4_0-q4_0", "q8_0-q8_0", "f16-f16", "bf16-bf16"];

/// The options that become a define of their own name when they are on, each with its default.
const SWITCHES: &[(&str, bool)] = &[
    ("GGML_CUDA_FORCE_MMQ", false),
    ("GGML_CUDA_FORCE_CUBLAS", false),
    ("GGML_CUDA_NO_PEER_COPY", false),
    ("GGML_HIP_NO_VMM", true),
];

#[derive(Debug, Clone)]
pub struct Options {
    pub kernel_defines: Vec<&'static str>,
    /// `GGML_HIP_GRAPHS`, whose default is the tree's own.
    pub graphs: Option<bool>,
    /// `GGML_CUDA_FA_QUANTS` as it was given, which ggml repeats in its list of features.
    pub attention_selection: String,
    /// The K and V types with a vector attention kernel, each as `k-v`.
    pub attention_pairs: Vec<String>,
    pub rccl: bool,
    pub openmp: bool,
    pub scheduler_copies: u32,
}

impl Options {
    pub fn read(env: &Env, features: &Features) -> Result<Options> {
        let mut kernel_defines = Vec::new();
        for &(name, default) in SWITCHES {
            kernel_defines.extend(env.switch(name)?.unwrap_or(default).then_some(name));
        }
        if kernel_defines.starts_with(&["GGML_CUDA_FORCE_MMQ", "GGML_CUDA_FORCE_CUBLAS"]) {
            return Err(Error::new("GGML_CUDA_FORCE_MMQ and GGML_CUDA_FORCE_CUBLAS contradict each other")
                .fix("unset one of them"));
        }
        kernel_defines.extend((env.switch("GGML_HIP_MMQ_MFMA")? == Some(false)).then_some("GGML_HIP_NO_MMQ_MFMA"));
        let rccl = env.switch("GGML_HIP_RCCL")?.unwrap_or(features.contains(&Feature::Rccl));
        kernel_defines.extend(rccl.then_some("GGML_USE_NCCL"));

        let all = env.switch("GGML_CUDA_FA_ALL_QUANTS")?.unwrap_or(features.contains(&Feature::FaAllQuants));
        let listed = list_items(env.text("GGML_CUDA_FA_QUANTS")?.unwrap_or(&DEFAULT_ATTENTION_PAIRS.join(",")));
        let selection = if all { vec!["all".to_string()] } else { listed };
        Ok(Options {
            kernel_defines,
            graphs: env.switch("GGML_HIP_GRAPHS")?,
            attention_selection: selection.join(","),
            attention_pairs: attention_pairs(&selection)?,
            rccl,
            openmp: env.switch("GGML_OPENMP")?.unwrap_or(features.contains(&Feature::Openmp)),
            scheduler_copies: scheduler_copies(env)?,
        })
    }

    pub fn uses_vmm(&self) -> bool {
        !self.kernel_defines.contains(&"GGML_HIP_NO_VMM")
    }
}

pub fn every_attention_pair() -> Vec<String> {
    ATTENTION_TYPES.iter().flat_map(|k| ATTENTION_TYPES.iter().map(move |v| format!("{k}-{v}"))).collect()
}

fn attention_pairs(selection: &[String]) -> Result<Vec<String>> {
    let mut pairs = every_attention_pair();
    if let Some(unknown) = selection.iter().find(|item| *item != "all" && !pairs.contains(item)) {
        return Err(Error::new(format!("GGML_CUDA_FA_QUANTS: {unknown:?} is not valid"))
            .fix(format!("use `all`, or pairs such as q8_0-q4_0 of: {}", ATTENTION_TYPES.join(", "))));
    }
    // ggml falls back on f16 for every pair that it lacks.
    pairs.retain(|pair| pair == "f16-f16" || selection.iter().any(|item| item == pair || item == "all"));
    Ok(pairs)
}

fn scheduler_copies(env: &Env) -> Result<u32> {
    let text = env.text("GGML_SCHED_MAX_COPIES")?.unwrap_or("4");
    text.parse().ok().filter(|copies| (1..=64).contains(copies)).ok_or_else(|| {
        Error::new(format!("GGML_SCHED_MAX_COPIES: {text:?} is not valid")).fix("use a whole number from 1 to 64")
    })
}
