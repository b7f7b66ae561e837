//! `GGML_HIP_FLAGS`, and the defines in any of the user's flags that every part must agree on.

use crate::config::host_settings::HostSettings;
use crate::config::platform::Platform;
use crate::util::env::Env;
use crate::util::error::{Error, Result, Warnings};
use crate::util::tool::strings;

/// Sets the size of `ggml_tensor`.
const MAX_NAME: &str = "GGML_MAX_NAME";
pub const DEFAULT_MAX_NAME: u32 = 64;

pub const HIPCC_FLAGS: &str = "HIPCC_COMPILE_FLAGS_APPEND";

/// Flag prefixes that would fight the build, and what to use for each.
const REFUSED: &[(&str, &str)] = &[
    ("--offload-arch", "name chips in GGML_HIP_ARCHS"),
    ("--amdgpu-target", "name chips in GGML_HIP_ARCHS"),
    ("--cuda-gpu-arch", "name chips in GGML_HIP_ARCHS"),
    ("--rocm-path", "set ROCM_PATH"),
    ("-fgpu-rdc", "remove it: the objects are linked by rustc, which has no device link step"),
    ("-flto", "remove it: the objects are linked by rustc, which need not read this LLVM's bitcode"),
    ("-mwavefrontsize64", "remove it: ggml assumes each chip's default wave size"),
    ("-O0", "use -Xarch_host -O0: unoptimised device code crashes the compiler"),
    ("-DGGML_SCHED_MAX_COPIES", "set the variable GGML_SCHED_MAX_COPIES"),
    ("-DGGML_USE_NCCL", "turn on the feature `rccl`"),
    ("-DGGML_BACKEND_DL", "remove it: the backends are linked statically"),
    ("@", "list the flags themselves, so that the cache can see them"),
];

const DROPS_INFINITIES: &[&str] = &["-ffast-math", "-Ofast", "-ffinite-math-only", "-fno-honor-infinities"];

#[derive(Debug, Clone, Default)]
pub struct UserFlags {
    /// For the HIP compiler.
    pub hip: Vec<String>,
    /// What hipcc would append. We pass it ourselves, so that it holds where clang runs without hipcc.
    pub hipcc: Vec<String>,
    /// `-D` flags for every compiler and for bindgen.
    pub abi: Vec<String>,
}

impl UserFlags {
    pub fn read(env: &Env, platform: &Platform, host: Option<&HostSettings>, warnings: &Warnings) -> Result<UserFlags> {
        let mut flags = UserFlags::default();
        for flag in join_defines(env.words("GGML_HIP_FLAGS")?) {
            check(&flag, flags.hip.last(), warnings)?;
            match max_name(&flag) {
                Some(value) => flags.abi = vec![format!("-D{MAX_NAME}={}", check_max_name(value)?)],
                None => flags.hip.push(flag),
            }
        }
        flags.hipcc = env.words(HIPCC_FLAGS)?;
        if let Some(HostSettings { project, max_name: Some(size), .. }) = host {
            let theirs = format!("-D{MAX_NAME}={size}");
            if let Some(ours) = flags.abi.iter().find(|ours| **ours != theirs) {
                return Err(Error::new(format!("GGML_HIP_FLAGS has {ours}, but {project} was built with {size}"))
                    .fix("remove it: the backend takes this from its host"));
            }
            // Left unsaid, the default keeps the objects the same as those of other hosts.
            flags.abi = Vec::from_iter((*size != DEFAULT_MAX_NAME).then_some(theirs));
        }
        for variable in one_sided_variables(platform) {
            let words = strings(env.text(&variable)?.unwrap_or_default().split_whitespace());
            words.iter().for_each(|flag| warn_of_fast_math(&variable, flag, warnings));
            let disagrees = |flag: &String| max_name(flag).is_some() && !flags.abi.contains(flag);
            if let Some(flag) = join_defines(words).into_iter().find(disagrees) {
                return Err(Error::new(format!("{variable} has {flag}, which changes ggml's ABI in only some files"))
                    .fix("put it in GGML_HIP_FLAGS, which hands it to every compiler and to the bindings"));
            }
        }
        Ok(flags)
    }

    /// All that the user gives the HIP compiler.
    pub fn for_hip(&self) -> impl Iterator<Item = &String> {
        self.hip.iter().chain(&self.hipcc)
    }

    /// As `NAME=VALUE`.
    pub fn abi_defines(&self) -> Vec<&str> {
        self.abi.iter().map(|flag| &flag["-D".len()..]).collect()
    }
}

/// The variables through which `cc`, bindgen and hipcc take flags.
fn one_sided_variables(platform: &Platform) -> Vec<String> {
    let names = ["CFLAGS", "CXXFLAGS", "BINDGEN_EXTRA_CLANG_ARGS"].iter().flat_map(|name| platform.spellings_of(name));
    names.chain([HIPCC_FLAGS.into()]).collect()
}

/// Turns `-D NAME` into `-DNAME`.
pub fn join_defines(words: Vec<String>) -> Vec<String> {
    let mut flags: Vec<String> = Vec::new();
    for word in words {
        match flags.last_mut() {
            Some(last) if last == "-D" => last.push_str(&word),
            _ => flags.push(word),
        }
    }
    flags
}

pub fn max_name(flag: &str) -> Option<&str> {
    let rest = flag.strip_prefix("-D")?.strip_prefix(MAX_NAME)?;
    rest.strip_prefix('=').or(rest.is_empty().then_some(rest))
}

/// ggml asserts that a tensor's size is a multiple of 16.
fn check_max_name(value: &str) -> Result<u32> {
    value.parse().ok().filter(|size| size % 16 == 0 && (16..=4096).contains(size)).ok_or_else(|| {
        Error::new(format!("GGML_HIP_FLAGS: {MAX_NAME}={value:?} is not valid")).fix("use a multiple of 16, up to 4096")
    })
}

fn check(flag: &str, previous: Option<&String>, warnings: &Warnings) -> Result<()> {
    let refuse = |why: &str, fix: &str| Err(Error::new(format!("GGML_HIP_FLAGS: {flag:?} {why}")).fix(fix));
    let previous = previous.map_or("", String::as_str);
    if flag.contains(char::is_control) || flag.is_empty() {
        return refuse("is empty or has a control character", "remove it");
    }
    if (flag.contains(MAX_NAME) && max_name(flag).is_none()) || (max_name(flag).is_some() && previous.starts_with("-X"))
    {
        return refuse("changes ggml's ABI in only some files", "write it as a plain -DGGML_MAX_NAME=N");
    }
    match REFUSED.iter().find(|(prefix, _)| flag.starts_with(prefix)) {
        Some(("-O0", _)) if previous == "-Xarch_host" => {}
        Some((_, fix)) => return refuse("cannot be used here", fix),
        None => {}
    }
    warn_of_fast_math("GGML_HIP_FLAGS", flag, warnings);
    Ok(())
}

fn warn_of_fast_math(variable: &str, flag: &str, warnings: &Warnings) {
    if DROPS_INFINITIES.contains(&flag) {
        warnings.add_to_report(format!(
            "{variable} has {flag}: ggml relies on infinities, so attention may give NaN or junk"
        ));
    }
}
