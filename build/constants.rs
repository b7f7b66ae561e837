//! Generates the constants that tell a program how it was built.

use ggml_hip_build::{Description, Tree};

pub fn text(tree: &Tree, built: &Description) -> String {
    // Debug formatting yields Rust literals, escaped.
    let constants = [
        ("TARGETS: &[&str]", format!("&{:?}", built.targets)),
        ("GGML_VERSION: &str", format!("{:?}", tree.version())),
        ("ROCM_VERSION: Option<&str>", format!("{:?}", built.hip_version)),
        ("KERNELS: &str", format!("{:?}", built.kernels)),
        ("CPU_LEVEL: &str", format!("{:?}", built.cpu_level)),
        ("PATCHED: &[&str]", format!("&{:?}", built.patched)),
        ("SHARED: bool", built.shared.to_string()),
        ("RUNTIME_LOADING: bool", built.runtime_loading.to_string()),
        ("LINKS_ROCBLAS: bool", built.rocblas.to_string()),
    ];
    constants.map(|(name, value)| format!("pub const {name} = {value};\n")).concat()
}
