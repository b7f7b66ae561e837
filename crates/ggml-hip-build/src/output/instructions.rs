//! Which instructions a program needs of the CPU, beyond those that its architecture always has.

#[cfg(all(test, unix, target_arch = "x86_64"))]
mod tests;

use crate::config::settings::Settings;
use crate::toolchain::cpu_tools::CpuTools;
use crate::util::error::{Error, Result};
use crate::util::tool::output_of;
use std::path::Path;

/// The options of ggml's CMake that are on unless they are turned off, where `GGML_NATIVE` is off.
const ON_BY_DEFAULT: [&str; 6] = ["GGML_SSE42", "GGML_AVX", "GGML_AVX2", "GGML_FMA", "GGML_F16C", "GGML_BMI2"];

/// Each level that a host may be on, by the instructions that tell it from those below.
const MARKS: [(&str, &str); 7] = [
    ("AVX-512BF16", "zen4"),
    ("AVX-512F", "avx512"),
    ("AVX2", "avx2"),
    ("AVX", "avx"),
    ("SSE4.2", "sse4.2"),
    ("I8MM", "i8mm"),
    ("DotProd", "dotprod"),
];

pub struct Instructions<'a> {
    pub settings: &'a Settings,
    pub tools: &'a CpuTools,
    pub work_dir: &'a Path,
}

impl Instructions<'_> {
    /// A host has been built by the time that we run, so `GGML_HIP_CPU` can only agree with it or be refused.
    pub fn check_host(&self) -> Result<()> {
        let Settings { cpu, host, .. } = self.settings;
        let Some(host) = host.as_ref().filter(|host| cpu.is_named && !host.has_modules && !self.tools.is_cl) else {
            return Ok(());
        };
        let (level, flags) = cpu.lowest();
        let hosts = self.allowed_by(&host.cpu_flags)?;
        if hosts == self.allowed_by(flags)? {
            return Ok(());
        }
        let on = Vec::from_iter(flags.iter().filter_map(|flag| flag.strip_prefix("-D")));
        let off = ON_BY_DEFAULT.iter().filter(|option| !on.contains(option)).map(|option| format!(" {option}=OFF"));
        let more = on.iter().filter(|option| !ON_BY_DEFAULT.contains(option)).map(|option| format!(" {option}=ON"));
        let options = match level {
            "native" => "GGML_NATIVE=ON".into(),
            _ => format!("GGML_NATIVE=OFF{}", String::from_iter(off.chain(more))),
        };
        Err(Error::new(format!(
            "GGML_HIP_CPU={} cannot reach {}, which builds its own CPU code, and has built it for {}",
            cpu.name,
            host.project,
            level_of(&hosts)
        ))
        .fix(format!("for {level} alone, also set {options}, use no `target-cpu`, and run `cargo clean`"))
        .fix("or unset GGML_HIP_CPU; the program then names what a CPU lacks"))
    }

    /// The levels that the program has, and the names of what it needs of any CPU.
    pub fn describe(&self) -> Result<(String, Vec<String>)> {
        let Settings { cpu, host, platform, .. } = self.settings;
        let own = self.allowed_by(&self.settings.host.as_ref().map_or_else(
            || cpu.lowest().1.iter().map(|flag| flag.to_string()).collect(),
            |host| host.cpu_flags.clone(),
        ))?;
        let mut all = self.allowed_by(&platform.rust_feature_defines())?;
        all.retain(|name| !own.contains(name));
        let levels = if host.is_some() { level_of(&own) } else { cpu.name };
        let is_raised = !all.is_empty() || (host.is_none() && !self.allowed_by::<&str>(&[])?.is_empty());
        let note = if is_raised { ", but the compilers' flags ask for more" } else { "" };
        Ok((format!("{levels}{note}"), [own, all].concat()))
    }

    /// The compiler is asked, since only it knows what `native` means here, and what `CFLAGS` add.
    fn allowed_by<Flag: AsRef<str>>(&self, flags: &[Flag]) -> Result<Vec<String>> {
        let mut compiler = self.tools.c.command();
        compiler.args(flags.iter().map(Flag::as_ref)).args(["-E", "-P", "native/cpu/list.c"]);
        let list: String = output_of(compiler.current_dir(self.work_dir))?.split_whitespace().collect();
        Ok(list.split(';').filter_map(|item| Some(item.strip_suffix("\"=1")?.rsplit('"').next()?.into())).collect())
    }
}

fn level_of(instructions: &[String]) -> &'static str {
    MARKS.iter().find(|(mark, _)| instructions.iter().any(|name| name == mark)).map_or("baseline", |mark| mark.1)
}
