//! The C and C++ files of each of ggml's libraries. A test holds these rules to upstream's CMake.

use crate::ggml::tree::{RPC_DIR, Tree};

/// The library `ggml` is the registry of backends. Every other file directly in `src` belongs to `ggml-base`.
const REGISTRY: &[&str] = &["ggml-backend-dl.cpp", "ggml-backend-reg.cpp"];

/// All that it does is to replace the process's handler of uncaught exceptions, and to leave it dangling when unloaded.
pub const TERMINATE_HANDLER: &str = "ggml.cpp";

pub fn base(tree: &Tree) -> Vec<String> {
    sources(tree, "src/", |name| !name.contains('/') && !REGISTRY.contains(&name) && name != TERMINATE_HANDLER)
}

pub fn registry(tree: &Tree) -> Vec<String> {
    sources(tree, "src/", |name| REGISTRY.contains(&name))
}

/// Without the transport for Apple's RDMA.
pub fn rpc(tree: &Tree) -> Vec<String> {
    sources(tree, RPC_DIR, |name| !name.contains("apple"))
}

/// `cpu-feats.cpp` serves only upstream's loading of one CPU backend among several.
pub fn cpu(tree: &Tree, arch_dir: Option<&str>) -> Vec<String> {
    sources(tree, "src/ggml-cpu/", |name| match name.strip_prefix("arch/").and_then(|name| name.split_once('/')) {
        Some((arch, file)) => Some(arch) == arch_dir && file != "cpu-feats.cpp",
        None => true,
    })
}

/// `is_wanted` gets names within `folder`, and the result has them as they are in the work folder.
fn sources(tree: &Tree, folder: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let code = tree.files.keys().filter(|name| name.ends_with(".c") || name.ends_with(".cpp"));
    code.filter(|name| name.strip_prefix(folder).is_some_and(&is_wanted)).map(|name| format!("ggml/{name}")).collect()
}
