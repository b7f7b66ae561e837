//! The fake ROCm of `tests/runtime`, as DLLs.

use crate::kit::{TOOLCHAIN, compile, link_dll, scratch};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use xtask::engine::files;

/// Where the DLLs are, with their import libraries.
pub static FAKES: LazyLock<PathBuf> = LazyLock::new(|| {
    let dir = scratch("fakes");
    // Only hipBLAS's own headers, since those beside them are for Linux.
    let rocm = support::rocm().expect(support::NO_ROCM);
    for folder in files::matching(&rocm.install.root, "include/hipblas*") {
        files::link(folder.to_str().unwrap(), &dir.join(folder.file_name().unwrap())).unwrap();
    }
    let object = |name: &str, flag: &str| {
        let (file, object) = (format!("tests/runtime/fake/{name}.cpp"), dir.join(format!("{name}.o")));
        compile_with_hip(file.as_ref(), object, &dir, &[flag])
    };
    let [hsa, hip, unused, rocblas, hipblas] =
        ["hsa", "hip", "unused", "rocblas", "hipblas"].map(|name| object(name, "-w"));
    let dll = |name: &str, objects: &[&Path], needs: &[(&str, &str)]| {
        let trace = object("trace", &format!("-DFAKE_NAME={:?}", files::base_name(name)));
        let imports =
            needs.iter().flat_map(|(dll, it)| [format!("{}/{dll}.lib", dir.display()), format!("/include:{it}")]);
        link_dll(&dir.join(format!("{name}.dll")), &[objects, &[&trace]].concat(), &Vec::from_iter(imports));
    };
    ["amdhip64_6", "amdhip64_7"].iter().for_each(|name| dll(name, &[&hsa, &hip, &unused], &[]));
    ["amdhip64", "amdhip64_8", "amd_comgr_2"].iter().for_each(|name| dll(name, &[], &[]));
    dll("rocblas", &[&rocblas], &[("amdhip64_6", "hipMalloc")]);
    dll("libhipblas", &[&hipblas], &[("amdhip64_6", "hipMalloc"), ("rocblas", "rocblas_get_version_string")]);
    dll("for-7/rocblas", &[&rocblas], &[("amdhip64_7", "hipMalloc")]);
    dll("needy/amdhip64_6", &[], &[("rocblas", "rocblas_get_version_string")]);
    dir
});

pub fn dlls<const N: usize>(names: [&str; N]) -> [PathBuf; N] {
    names.map(|name| FAKES.join(format!("{name}.dll")))
}

/// `hipblas` is the folder that has the folders of its headers.
pub fn compile_with_hip(file: &Path, object: PathBuf, hipblas: &Path, flags: &[&str]) -> PathBuf {
    let dirs = [&TOOLCHAIN.root().join("include"), hipblas].map(|dir| format!("-isystem{}", dir.display()));
    let usual =
        [&dirs[0], &dirs[1], "-D__HIP_PLATFORM_AMD__", "-DHIPBLAS_STATIC_DEFINE", "-Itests/runtime/fake/include"];
    compile(file, object, &[&usual, flags].concat())
}
