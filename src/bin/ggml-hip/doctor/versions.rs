//! The versions that a report of a hang or a fault needs. Only Linux tells them.

use ggml_hip_sys::devices::Device;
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
pub fn firmware(device: &Device) -> BTreeMap<String, String> {
    let files = fs::read_dir(Path::new("/sys/bus/pci/devices").join(&device.pci_bus_id).join("fw_version"));
    let entry = |file: fs::DirEntry| {
        let part = file.file_name().to_str()?.strip_suffix("_fw_version")?.to_owned();
        Some((part, line_in(&file.path()).filter(|version| version != "0x00000000")?))
    };
    files.into_iter().flatten().flatten().filter_map(entry).collect()
}
