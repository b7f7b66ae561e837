//! The settings of NVIDIA's platform, where `GGML_HIP_ARCHS` names other chips.

use crate::util::env::{Env, list_items};
use crate::util::error::{Error, Result};
use std::collections::BTreeSet;
use std::path::PathBuf;

pub const HOW_TO_NAME_ARCHS: &str = "name the chips, as in GGML_HIP_ARCHS=sm_86,sm_90";

#[derive(Debug, Clone)]
pub struct NvidiaSettings {
    pub archs: Archs,
    /// The variable that names nvcc, and the program.
    pub compiler: Option<(&'static str, PathBuf)>,
    /// The variables through which nvcc itself takes flags.
    pub env: Vec<(String, Option<String>)>,
}

impl NvidiaSettings {
    /// `None` on AMD's platform. `given` overrides the variable for the chips.
    pub fn read(env: &Env, given: Option<Result<Archs>>) -> Result<Option<NvidiaSettings>> {
        let platforms = [("amd", false), ("nvidia", true), ("hcc", false), ("nvcc", true)];
        if env.choice("HIP_PLATFORM", &platforms)? != Some(true) {
            return Ok(None);
        }
        let mut compiler = env.path("CUDACXX")?.map(|path| ("CUDACXX", path));
        for variable in ["CUDA_PATH", "CUDA_HOME"] {
            compiler = compiler.or(env.path(variable)?.map(|root| (variable, root.join("bin/nvcc"))));
        }
        let passed_on = |name: &str| Ok((name.into(), env.text(name)?.map(String::from)));
        Ok(Some(NvidiaSettings {
            archs: given.unwrap_or_else(|| Archs::parse(env.text("GGML_HIP_ARCHS")?.unwrap_or("native")))?,
            compiler,
            env: ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"].into_iter().map(passed_on).collect::<Result<_>>()?,
        }))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Archs {
    None,
    Native,
    Named(BTreeSet<String>),
}

impl Archs {
    pub fn parse(text: &str) -> Result<Archs> {
        let invalid = |word: &str| {
            Error::new(format!("GGML_HIP_ARCHS: {word:?} is not an NVIDIA chip, and HIP_PLATFORM is nvidia"))
                .fix(HOW_TO_NAME_ARCHS)
                .fix("or unset HIP_PLATFORM to build for AMD")
        };
        let items = list_items(text);
        match &Vec::from_iter(items.iter().map(String::as_str))[..] {
            [] => Err(invalid(text)),
            ["none"] => Ok(Archs::None),
            ["auto" | "native"] => Ok(Archs::Native),
            words => {
                let names = words.iter().map(|word| arch_named(word).ok_or_else(|| invalid(word)));
                names.collect::<Result<_>>().map(Archs::Named)
            }
        }
    }
}

/// Takes `sm_90`, `sm90`, `90` and `9.0`.
pub fn arch_named(word: &str) -> Option<String> {
    let word = ["sm_", "sm", "compute_"].iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(word);
    let digits = word.strip_suffix('a').unwrap_or(word).replacen('.', "", 1);
    let number: u32 = digits.parse().ok().filter(|number| (10..1000).contains(number))?;
    // ggml's kernels for 12.x use instructions that only the `a` targets have.
    Some(format!("sm_{number}{}", if word.ends_with('a') || number / 10 == 12 { "a" } else { "" }))
}
