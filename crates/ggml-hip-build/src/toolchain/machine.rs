//! Finds the AMD GPUs in this machine.

use crate::util::system::System;
use ggml_hip_devices::chips::Chip;
use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

pub const TOPOLOGY: &str = "sys/class/kfd/kfd/topology/nodes";

/// Chip names, whether or not we know them.
pub fn gpus(system: &System) -> BTreeSet<String> {
    if system.is_windows {
        return ask_sdk(system);
    }
    // WSL 2 has no such driver, so only the runtime's own tools can tell.
    if system.path("dev/dxg").exists() { ask_runtime(system) } else { ask_driver(system) }
}

/// Needs neither ROCm nor access to the GPU, and is not fooled by `HSA_OVERRIDE_GFX_VERSION`.
fn ask_driver(system: &System) -> BTreeSet<String> {
    let chip_of = |properties: String| {
        let version = properties.lines().find_map(|line| line.strip_prefix("gfx_target_version "))?;
        let version: u32 = version.trim().parse().ok().filter(|version| *version != 0)?;
        Chip::name_of_version(version / 10000, version / 100 % 100, version % 100)
    };
    let nodes = fs::read_dir(system.path(TOPOLOGY)).into_iter().flatten().flatten();
    nodes.filter_map(|node| chip_of(fs::read_to_string(node.path().join("properties")).ok()?)).collect()
}

/// The tool asks the HIP runtime that comes with AMD's driver.
fn ask_sdk(system: &System) -> BTreeSet<String> {
    let dirs = system.hip_sdks.iter().rev().flat_map(|sdk| ["bin", "lib/llvm/bin"].map(|dir| sdk.join(dir)));
    let mut programs =
        dirs.chain(["".into()]).flat_map(|dir| ["amdgpu-arch", "offload-arch"].map(|name| dir.join(name)));
    let program = programs.find_map(|program| system.which(program));
    let listing = program.and_then(|program| Command::new(program).output().ok()).map(|output| output.stdout);
    let listing = String::from_utf8_lossy(&listing.unwrap_or_default()).into_owned();
    listing.split([':', '\r', '\n']).filter(|word| word.starts_with("gfx")).map(String::from).collect()
}

fn ask_runtime(system: &System) -> BTreeSet<String> {
    let program = system.which("rocminfo").unwrap_or_else(|| system.path("opt/rocm/bin/rocminfo"));
    let output = Command::new(program).env_remove("HSA_OVERRIDE_GFX_VERSION").output();
    let text = String::from_utf8_lossy(&output.map(|output| output.stdout).unwrap_or_default()).into_owned();
    let names = text.lines().filter_map(|line| line.trim().strip_prefix("Name:")).map(str::trim);
    names.filter(|name| name.starts_with("gfx")).map(String::from).collect()
}
