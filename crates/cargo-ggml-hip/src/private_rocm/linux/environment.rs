//! The variables that change inside the root.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{build_machine, unpack, view};

/// These would steer the build to this machine's own ROCm or LLVM.
const MACHINE_TOOLCHAIN: [&str; 17] = [
    "ROCM_PATH",
    "ROCM_HOME",
    "ROCM_ROOT",
    "HIP_PATH",
    "HIPCC",
    "HIPCXX",
    "HIP_CLANG_PATH",
    "HIP_DEVICE_LIB_PATH",
    "DEVICE_LIB_PATH",
    "HIP_LIB_PATH",
    "HIP_ROCCLR_HOME",
    "HSA_PATH",
    "HIP_PLATFORM",
    "HIP_COMPILER",
    "LIBCLANG_PATH",
    "CLANG_PATH",
    "LLVM_CONFIG_PATH",
];
/// Lists of folders, from which those of a ROCm are dropped.
const SEARCH_PATHS: [&str; 6] =
    ["LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CMAKE_PREFIX_PATH"];
/// Where Debian's git and OpenSSL look for certificates, then where other distributions keep them.
const CA_BUNDLES: [&str; 4] = [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
];

pub fn adjust(command: &mut Command, root: &Path) {
    let setting = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
    command.env("GGML_HIP_PRIVATE_ROCM", "1");
    for name in MACHINE_TOOLCHAIN {
        command.env_remove(name);
    }
    for name in SEARCH_PATHS {
        let Some(list) = setting(name) else { continue };
        match join(env::split_paths(&list).filter(|folder| !holds_rocm(folder))) {
            rest if rest.is_empty() => command.env_remove(name),
            rest => command.env(name, rest),
        };
    }

    let cargo = build_machine::cargo();
    let path = setting("PATH").map_or(Vec::new(), |path| env::split_paths(&path).collect());
    command.env("PATH", join(program_path(path, cargo.as_deref().and_then(Path::parent))));
    if build_machine::cargo_is_the_distributions() {
        command.env("CARGO", "/usr/bin/cargo");
    }
    if setting("CARGO_BUILD_BUILD_DIR").is_none() {
        let target_dir = setting("CARGO_TARGET_DIR").or_else(|| setting("CARGO_BUILD_TARGET_DIR"));
        command.env("CARGO_BUILD_BUILD_DIR", build_dir(target_dir, root));
    }

    let bundle = CA_BUNDLES.iter().map(PathBuf::from).find(|bundle| bundle.is_file());
    let bundle = bundle.unwrap_or_else(|| root.join(unpack::CA_BUNDLE));
    if bundle != Path::new(CA_BUNDLES[0]) {
        for name in ["SSL_CERT_FILE", "GIT_SSL_CAINFO"].into_iter().filter(|name| setting(name).is_none()) {
            command.env(name, &bundle);
        }
    }
}

fn join(folders: impl IntoIterator<Item = PathBuf>) -> OsString {
    let folders: Vec<_> = folders.into_iter().map(PathBuf::into_os_string).collect();
    folders.join(":".as_ref())
}

fn holds_any(folder: &Path, names: &[&str]) -> bool {
    !view::is_covered(folder) && names.iter().any(|name| folder.join(name).exists())
}

fn holds_rocm(folder: &Path) -> bool {
    let libraries = [
        "libamdhip64.so",
        "libamdhip64.so.5",
        "libamdhip64.so.6",
        "libamdhip64.so.7",
        "libhsa-runtime64.so.1",
        "librocblas.so",
    ];
    holds_any(folder, &libraries) || holds_any(folder, &["hip/hip_runtime.h", "include/hip/hip_runtime.h"])
}

/// The user's PATH, with folders that hold another toolchain moved behind the root's. They may hold cargo too.
fn program_path(path: Vec<PathBuf>, cargo_folder: Option<&Path>) -> Vec<PathBuf> {
    let toolchain = ["hipcc", "hipconfig", "amdclang++", "rocminfo", "cc", "c++", "gcc", "g++", "ld"];
    let (behind, mut path): (Vec<_>, Vec<_>) = path.into_iter().partition(|folder| holds_any(folder, &toolchain));
    // Cargo's own folder, because the proxies of a distribution's rustup are in the covered /usr/bin.
    for folder in [PathBuf::from("/usr/bin")].into_iter().chain(behind).chain(cargo_folder.map(Path::to_owned)) {
        if !path.contains(&folder) {
            path.push(folder);
        }
    }
    path
}

/// Build scripts and macros linked inside need the root's glibc, so Cargo must keep them apart from others, and
/// from those of another root.
fn build_dir(target_dir: Option<OsString>, root: &Path) -> PathBuf {
    let store = root.parent().and_then(Path::file_name).expect("a root lies in its store");
    let target_dir = target_dir.and_then(|folder| std::path::absolute(folder).ok());
    // Cargo reads braces as a template.
    let target_dir = target_dir.filter(|folder| !folder.to_string_lossy().contains(['{', '}']));
    target_dir.unwrap_or_else(|| "{workspace-root}/target".into()).join(store)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn another_toolchain_goes_behind_the_roots() {
        let rocm = tempfile::tempdir().unwrap();
        fs::write(rocm.path().join("hipcc"), "").unwrap();
        let path = program_path(vec![rocm.path().into(), "/my/bin".into()], Some(Path::new("/rust/bin")));
        assert_eq!(path, [Path::new("/my/bin"), Path::new("/usr/bin"), rocm.path(), Path::new("/rust/bin")]);
    }

    #[test]
    fn knows_a_rocm_library_folder() {
        let folder = tempfile::tempdir().unwrap();
        assert!(!holds_rocm(folder.path()));
        fs::write(folder.path().join("libamdhip64.so"), "").unwrap();
        assert!(holds_rocm(folder.path()));
    }

    #[test]
    fn intermediate_files_go_under_the_target_folder() {
        let build_dir = |target_dir| build_dir(target_dir, Path::new("/cache/private-rocm-7/root"));
        assert_eq!(build_dir(None), Path::new("{workspace-root}/target/private-rocm-7"));
        assert_eq!(build_dir(Some("out".into())), env::current_dir().unwrap().join("out/private-rocm-7"));
        assert_eq!(build_dir(Some("/a{b}".into())), build_dir(None));
    }
}
