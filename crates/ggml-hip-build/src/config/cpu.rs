//! `GGML_HIP_CPU`: the instructions that the CPU backend may use.

use crate::config::platform::Platform;
use crate::util::env::{Env, list_items};
use crate::util::error::{Error, Result};

const SETTING: &str = "GGML_HIP_CPU";
const PORTABLE: &str = "portable";

#[derive(Debug, Clone, PartialEq)]
pub struct CpuLevels {
    /// As the setting spells them.
    pub name: &'static str,
    /// Whether the user set it.
    pub is_named: bool,
    /// Each level's name and flags, the best first.
    pub levels: Vec<(&'static str, Vec<&'static str>)>,
    /// ggml's folder of sources for this architecture, if it is one that we vectorise.
    pub arch_dir: Option<&'static str>,
}

/// A name, the level that it builds on, and the flags that it adds.
type Level = (&'static str, Option<&'static str>, &'static str);

/// From the worst to the best.
const X86_LEVELS: &[Level] = &[
    ("baseline", None, ""),
    ("sse4.2", None, "-msse4.2 -DGGML_SSE42"),
    ("avx", Some("sse4.2"), "-mavx -DGGML_AVX"),
    ("avx2", Some("avx"), "-mavx2 -mfma -mf16c -mbmi2 -DGGML_AVX2 -DGGML_FMA -DGGML_F16C -DGGML_BMI2"),
    ("avx-vnni", Some("avx2"), "-mavxvnni -DGGML_AVX_VNNI"),
    ("avx512", Some("avx2"), "-mavx512f -mavx512cd -mavx512vl -mavx512dq -mavx512bw -DGGML_AVX512"),
    (
        "zen4",
        Some("avx512"),
        "-mavx512vbmi -mavx512vnni -mavx512bf16 -DGGML_AVX512_VBMI -DGGML_AVX512_VNNI -DGGML_AVX512_BF16",
    ),
    ("native", None, "-march=native"),
];

const ARM_LEVELS: &[Level] = &[
    ("baseline", None, ""),
    ("neon", None, ""),
    ("dotprod", None, "-march=armv8.2-a+dotprod+fp16"),
    ("i8mm", None, "-march=armv8.6-a+dotprod+fp16+i8mm"),
    ("native", None, "-mcpu=native"),
];

const OTHER_LEVELS: &[Level] = &[("baseline", None, "-DGGML_CPU_GENERIC")];

impl CpuLevels {
    /// A bundle goes to unknown machines, so it is portable unless the user says otherwise.
    pub fn read(env: &Env, platform: &Platform, is_bundle: bool) -> Result<CpuLevels> {
        let (table, default, arch_dir) = match platform.arch() {
            "x86_64" => (X86_LEVELS, "avx2", Some("x86")),
            "aarch64" => (ARM_LEVELS, "neon", Some("arm")),
            _ => (OTHER_LEVELS, "baseline", None),
        };
        let known: Vec<&str> = table.iter().map(|level| level.0).chain([PORTABLE]).collect();
        let named = env.text(SETTING)?;
        let text = named.unwrap_or(if is_bundle { PORTABLE } else { default });
        let items = list_items(text);
        if let Some(unknown) = items.iter().find(|item| !known.contains(&item.as_str())) {
            return Err(Error::unknown_value(SETTING, unknown, &known));
        }
        let has = |name: &str| items.iter().any(|item| item == name);
        let can_choose = platform.arch() == "x86_64" && platform.is_linux();
        let is_portable = |name: &str| if can_choose { name != "native" } else { name == default };
        let names = table.iter().map(|level| level.0).filter(|name| has(name) || (has(PORTABLE) && is_portable(name)));
        let names: Vec<&str> = names.collect();
        let refuse = |why: String| {
            Err(Error::new(format!("{SETTING}={text}: {why}")).fix(format!("name one level, such as {default}")))
        };
        match names.len() {
            0 => return refuse("it names no level".into()),
            _ if has("native") && platform.is_cross() => {
                return refuse(format!("native means this machine, but the build is for {}", platform.target));
            }
            1 => {}
            _ if has("native") => {
                return refuse("a program cannot tell which CPUs suit `native`, so it must stand alone".into());
            }
            _ if !can_choose => return refuse("only a program for x86-64 Linux can choose between levels".into()),
            _ => {}
        }
        let name = if has(PORTABLE) && can_choose { PORTABLE } else { names.join(",").leak() };
        Ok(CpuLevels {
            name,
            is_named: named.is_some(),
            levels: names.iter().rev().map(|name| (*name, flags_of(table, name))).collect(),
            arch_dir,
        })
    }

    /// The level that every CPU must have, and its flags.
    pub fn lowest(&self) -> (&'static str, &[&'static str]) {
        self.levels.last().map(|(name, flags)| (*name, &flags[..])).expect("there is at least one")
    }
}

fn flags_of(levels: &[Level], name: &str) -> Vec<&'static str> {
    let (_, base, added) = levels.iter().find(|level| level.0 == name).expect("levels build on listed levels");
    let mut flags = base.map(|base| flags_of(levels, base)).unwrap_or_default();
    flags.extend(added.split_whitespace());
    flags
}
