//! The fake ROCm's shared libraries.

use crate::compile::compile;
use ggml_hip_sys::{LINKS_ROCBLAS, ROCM_VERSION};
use std::path::PathBuf;
use std::sync::LazyLock;

pub struct Library {
    pub name: String,
    pub file: PathBuf,
}

/// The major version of HIP that the crate was built for.
pub fn hip_major() -> u32 {
    ROCM_VERSION.unwrap().split('.').next().unwrap().parse().unwrap()
}

/// The other one that a program takes.
pub fn other_major() -> u32 {
    if hip_major() == 6 { 7 } else { 6 }
}

/// One that nobody has checked.
pub const NEXT_MAJOR: u32 = 8;

pub fn hip_name(major: u32) -> String {
    format!("libamdhip64.so.{major}")
}

/// Builds a fake library. Like a distribution's, it has no run path.
fn library(name: &str, sources: &[&str], needs: &[&Library]) -> Library {
    let sources: Vec<_> =
        sources.iter().chain(&["trace"]).map(|name| format!("tests/runtime/fake/{name}.cpp")).collect();
    let mut flags = support::hip_include_flags().expect("a build with the backend has HIP's headers");
    flags.extend(["-shared", "-fPIC", "-ldl", "-Itests/runtime/fake/include"].map(String::from));
    flags.push(format!("-DFAKE_NAME={name:?}"));
    flags.push(format!("-DFAKE_MAJOR={}", name.rsplit('.').next().unwrap().parse().unwrap_or(0)));
    flags.push(format!("-Wl,-soname,{name},--no-as-needed,--allow-multiple-definition"));
    flags.extend(needs.iter().map(|need| need.file.to_str().unwrap().into()));
    let sources: Vec<_> = sources.iter().map(String::as_str).collect();
    Library { name: name.into(), file: compile(name, &sources, &flags) }
}

type Lazy = LazyLock<Library>;

/// All in one, to preload over the libraries that a program is linked to.
pub static EVERYTHING: Lazy = Lazy::new(|| {
    let blas = if LINKS_ROCBLAS { &["hipblas", "rocblas"][..] } else { &[] };
    library("libfake.so", &[&["hsa", "hip", "files"], blas].concat(), &[])
});

/// To preload where the program loads the others itself.
pub static FILES: Lazy = Lazy::new(|| library("libfake-files.so", &["files"], &[]));

pub static HSA: Lazy = Lazy::new(|| library("libhsa-runtime64.so.1", &["hsa"], &[]));
pub static HIP: Lazy = Lazy::new(|| library(&hip_name(hip_major()), &["hip", "unused"], &[&HSA]));
pub static COMGR: Lazy = Lazy::new(|| library("libamd_comgr.so.3", &[], &[]));
pub static RCCL: Lazy = Lazy::new(|| library("librccl.so.1", &["rccl"], &[&HIP]));
pub static ROCBLAS: Lazy = Lazy::new(|| library("librocblas.so.4", &["rocblas"], &[&HIP, &HSA]));
pub static HIPBLAS: Lazy =
    Lazy::new(|| library(&format!("libhipblas.so.{}", hip_major() - 4), &["hipblas"], &[&ROCBLAS, &HIP, &HSA]));

pub static NEEDY_HSA: Lazy = Lazy::new(|| library(&HSA.name, &["hsa"], &[&library("libabsent.so", &[], &[])]));
pub static HIP_WITHOUT_FUNCTIONS: Lazy = Lazy::new(|| library(&hip_name(hip_major()), &[], &[]));
pub static NEXT_HIP: Lazy = Lazy::new(|| library(&hip_name(NEXT_MAJOR), &[], &[]));

pub static OTHER_HIP: Lazy = Lazy::new(|| library(&hip_name(other_major()), &["hip", "unused"], &[&HSA]));
pub static OTHER_ROCBLAS: Lazy = Lazy::new(|| library("librocblas.so.5", &["rocblas"], &[&OTHER_HIP, &HSA]));
pub static OTHER_HIPBLAS: Lazy = Lazy::new(|| {
    library(&format!("libhipblas.so.{}", other_major() - 4), &["hipblas"], &[&OTHER_ROCBLAS, &OTHER_HIP, &HSA])
});
