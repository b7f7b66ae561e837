//! What a report of a hang or a fault needs to know of the system. Only Linux tells the versions.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

fn line_in(file: &Path) -> Option<String> {
    Some(fs::read_to_string(file).ok()?.trim().into())
}

pub fn kernel() -> Option<String> {
    line_in("/proc/sys/kernel/osrelease".as_ref())
}

/// By the name of each part of the GPU that has firmware, such as `mes`.
pub fn firmware(pci_bus_id: &str) -> BTreeMap<String, String> {
    let files = fs::read_dir(Path::new("/sys/bus/pci/devices").join(pci_bus_id).join("fw_version"));
    let entry = |file: fs::DirEntry| {
        let part = file.file_name().to_str()?.strip_suffix("_fw_version")?.to_owned();
        Some((part, line_in(&file.path()).filter(|version| version != "0x00000000")?))
    };
    files.into_iter().flatten().flatten().filter_map(entry).collect()
}

/// The variables that ggml, HIP and rocBLAS read. No others, since a report is pasted in public.
pub fn environment() -> BTreeMap<String, String> {
    let prefixes = ["GGML_", "HIP_", "HSA_", "ROCR_", "ROCBLAS_", "ROCM_PATH", "CUDA_VISIBLE_DEVICES"];
    std::env::vars_os()
        .map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()))
        .filter(|(name, _)| prefixes.iter().any(|prefix| name.starts_with(prefix)))
        .collect()
}
