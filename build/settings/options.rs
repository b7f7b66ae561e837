//! Upstream's CMake options, under upstream's names and with upstream's meaning.

use super::super::env::Env;
use super::super::error::{Error, Result};
use super::list_items;

pub const ATTENTION_TYPES: &[&str] = &["q4_0", "q4_1", "q5_0", "q5_1", "q8_0", "bf16", "f16"];
const DEFAULT_ATTENTION_PAIRS: &str = "q4_0-q4_0,q8_0-q8_0,f16-f16,bf16-bf16";

/// A define, and the kernel files that read it. Naming them spares the others a recompile when it changes.
#[derive(Debug, Clone, PartialEq)]
pub struct Define {
    pub text: String,
    /// Empty for a define that a shared header reads.
    pub readers: &'static [&'static str],
}

struct Switch {
    option: &'static str,
    default: bool,
    /// The value of the option that sets `define`.
    defines_when: bool,
    define: &'static str,
    readers: &'static [&'static str],
}

const fn switch(option: &'static str, default: bool, readers: &'static [&'static str]) -> Switch {
    Switch { option, default, defines_when: true, define: option, readers }
}

const SWITCHES: &[Switch] = &[
    switch("GGML_CUDA_FORCE_MMQ", false, &["ggml-cuda.cu", "mmq.cu"]),
    switch("GGML_CUDA_FORCE_CUBLAS", false, &["ggml-cuda.cu", "mmq.cu"]),
    switch("GGML_CUDA_NO_PEER_COPY", false, &["ggml-cuda.cu"]),
    switch("GGML_HIP_GRAPHS", true, &[]),
    switch("GGML_HIP_NO_VMM", true, &[]),
    Switch { defines_when: false, define: "GGML_HIP_NO_MMQ_MFMA", ..switch("GGML_HIP_MMQ_MFMA", true, &[]) },
];

#[derive(Debug, Clone)]
pub struct Options {
    pub kernel_defines: Vec<Define>,
    /// The K and V types with a vector attention kernel, each as `k-v`.
    pub attention_pairs: Vec<String>,
    pub rccl: bool,
    pub openmp: bool,
    pub scheduler_copies: u32,
}

impl Options {
    pub fn read(env: &Env) -> Result<Options> {
        let mut kernel_defines = Vec::new();
        for switch in SWITCHES {
            if env.switch(switch.option)?.unwrap_or(switch.default) == switch.defines_when {
                kernel_defines.push(Define { text: switch.define.into(), readers: switch.readers });
            }
        }
        if env.switch("GGML_CUDA_FORCE_MMQ")? == Some(true) && env.switch("GGML_CUDA_FORCE_CUBLAS")? == Some(true) {
            return Err(Error::new("GGML_CUDA_FORCE_MMQ and GGML_CUDA_FORCE_CUBLAS contradict each other")
                .fix("unset one of them"));
        }
        let rccl = env.switch("GGML_HIP_RCCL")?.unwrap_or(env.has_feature("rccl"));
        kernel_defines.extend(rccl.then(|| Define { text: "GGML_USE_NCCL".into(), readers: &[] }));

        let all = env.switch("GGML_CUDA_FA_ALL_QUANTS")?.unwrap_or(env.has_feature("fa-all-quants"));
        let listed = list_items(env.text("GGML_CUDA_FA_QUANTS")?.unwrap_or(DEFAULT_ATTENTION_PAIRS));
        let selection = if all { vec!["all".to_string()] } else { listed };
        let attention_pairs = attention_pairs(&selection)?;
        kernel_defines.extend(attention_defines(&selection, &attention_pairs));

        Ok(Options {
            kernel_defines,
            attention_pairs,
            rccl,
            openmp: env.switch("GGML_OPENMP")?.unwrap_or(env.has_feature("openmp")),
            scheduler_copies: scheduler_copies(env)?,
        })
    }
}

fn every_attention_pair() -> Vec<String> {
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

fn attention_defines(selection: &[String], pairs: &[String]) -> Vec<Define> {
    let each_pair = every_attention_pair().into_iter().map(|pair| {
        format!("GGML_CUDA_FA_{}={}", pair.to_uppercase().replace('-', "_"), u8::from(pairs.contains(&pair)))
    });
    let summary = format!("GGML_CUDA_FA_QUANTS=\"{}\"", selection.join(","));
    each_pair.chain([summary]).map(|text| Define { text, readers: &["fattn.cu", "ggml-cuda.cu"] }).collect()
}

fn scheduler_copies(env: &Env) -> Result<u32> {
    let text = env.text("GGML_SCHED_MAX_COPIES")?.unwrap_or("4");
    text.parse().ok().filter(|copies| (1..=64).contains(copies)).ok_or_else(|| {
        Error::new(format!("GGML_SCHED_MAX_COPIES: {text:?} is not valid")).fix("use a whole number from 1 to 64")
    })
}
