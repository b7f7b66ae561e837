//! `GGML_HIP_ARCHS` on NVIDIA's platform.

use super::super::env::Env;
use super::super::error::{Error, Result};
use super::super::settings::{Platform, list_items};
use super::super::system::System;
use super::super::tool::output_of;
use std::collections::BTreeSet;
use std::process::Command;

const HOW: &str = "name the chips, as in GGML_HIP_ARCHS=sm_86,sm_90";

#[derive(Debug, Clone, PartialEq)]
pub enum Archs {
    None,
    Native,
    Named(BTreeSet<String>),
}

impl Archs {
    pub fn read(env: &Env) -> Result<Archs> {
        Archs::parse(env.text("GGML_HIP_ARCHS")?.unwrap_or("native"))
    }

    pub fn parse(text: &str) -> Result<Archs> {
        let invalid = |word: &str| {
            Error::new(format!("GGML_HIP_ARCHS: {word:?} is not an NVIDIA chip, and HIP_PLATFORM is nvidia"))
                .fix(HOW)
                .fix("or unset HIP_PLATFORM to build for AMD")
        };
        let items = list_items(text);
        match &Vec::from_iter(items.iter().map(String::as_str))[..] {
            [] => Err(invalid(text)),
            ["none"] => Ok(Archs::None),
            ["auto" | "native"] => Ok(Archs::Native),
            words => {
                let names = words.iter().map(|word| name_of(word).ok_or_else(|| invalid(word)));
                names.collect::<Result<_>>().map(Archs::Named)
            }
        }
    }

    /// `known` is nvcc's list.
    pub fn resolve(&self, known: &[&str], platform: &Platform, system: &System) -> Result<Vec<String>> {
        let names = match self {
            Archs::Named(names) => names.clone(),
            _ => gpus(system).filter(|gpus| !gpus.is_empty() && !platform.is_cross()).ok_or_else(|| {
                Error::new("no chip to build for: nvidia-smi lists no GPU of the target machine").fix(HOW)
            })?,
        };
        match names.iter().find(|name| !known.contains(&name.trim_end_matches('a'))) {
            Some(name) => Err(Error::unknown_value("GGML_HIP_ARCHS", name, known)),
            None => Ok(names.into_iter().collect()),
        }
    }
}

/// Takes `sm_90`, `sm90`, `90` and `9.0`.
fn name_of(word: &str) -> Option<String> {
    let word = ["sm_", "sm", "compute_"].iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(word);
    let digits = word.strip_suffix('a').unwrap_or(word).replacen('.', "", 1);
    let number: u32 = digits.parse().ok().filter(|number| (10..1000).contains(number))?;
    // ggml's kernels for 12.x use instructions that only the `a` targets have.
    Some(format!("sm_{number}{}", if word.ends_with('a') || number / 10 == 12 { "a" } else { "" }))
}

fn gpus(system: &System) -> Option<BTreeSet<String>> {
    let mut command = Command::new(system.which("nvidia-smi")?);
    let listing = output_of(command.args(["--query-gpu=compute_cap", "--format=csv,noheader"])).ok()?;
    Some(listing.split_whitespace().filter_map(name_of).collect())
}
