//! `GGML_HIP_CPU`: the instructions that the CPU backend may use.

use crate::config::platform::Platform;
use crate::util::env::Env;
use crate::util::error::{Error, Result};

#[derive(Debug, Clone, PartialEq)]
pub struct CpuLevel {
    pub name: &'static str,
    pub flags: Vec<&'static str>,
    /// ggml's folder of sources for this architecture, if it is one that we vectorise.
    pub arch_dir: Option<&'static str>,
}

/// A name, the level that it builds on, and the flags that it adds.
type Level = (&'static str, Option<&'static str>, &'static str);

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

impl CpuLevel {
    pub fn read(env: &Env, platform: &Platform) -> Result<CpuLevel> {
        let (levels, default, arch_dir) = match platform.arch() {
            "x86_64" => (X86_LEVELS, "avx2", Some("x86")),
            "aarch64" => (ARM_LEVELS, "neon", Some("arm")),
            _ => (OTHER_LEVELS, "baseline", None),
        };
        let names: Vec<_> = levels.iter().map(|level| (level.0, level.0)).collect();
        let name = env.choice("GGML_HIP_CPU", &names)?.unwrap_or(default);
        if name == "native" && platform.is_cross() {
            return Err(Error::new(format!(
                "GGML_HIP_CPU=native means this machine, but the build is for {}",
                platform.target
            ))
            .fix(format!("name a level, such as {default}")));
        }
        Ok(CpuLevel { name, flags: flags_of(levels, name), arch_dir })
    }
}

fn flags_of(levels: &[Level], name: &str) -> Vec<&'static str> {
    let (_, base, added) = levels.iter().find(|level| level.0 == name).expect("levels build on listed levels");
    let mut flags = base.map(|base| flags_of(levels, base)).unwrap_or_default();
    flags.extend(added.split_whitespace());
    flags
}
