//! How much memory a GPU has, and has left. Linux's own counts are read, since asking HIP would set up the device.

use crate::{Memory, Pool};
use std::fs::read_to_string;

/// `total` is HIP's figure.
pub(crate) fn of(pci_bus_id: &str, total: u64, is_integrated: bool) -> Memory {
    let pool = |name: &str| {
        let file = |figure| format!("/sys/bus/pci/devices/{pci_bus_id}/mem_info_{name}_{figure}");
        let number = |figure| read_to_string(file(figure)).ok()?.trim().parse().ok();
        Some(Pool { total: number("total")?, used: number("used")? })
    };
    let memory = Memory { available: total, total, vram: pool("vram"), gtt: pool("gtt") };
    let is_unified = std::env::var_os("GGML_CUDA_ENABLE_UNIFIED_MEMORY").is_some();
    Memory { available: available(memory, is_integrated, is_unified, available_to_system()), ..memory }
}

fn available_to_system() -> Option<u64> {
    let text = read_to_string("/proc/meminfo").ok()?;
    Some(text.split_once("MemAvailable:")?.1.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

fn available(memory: Memory, is_integrated: bool, is_unified: bool, system: Option<u64>) -> u64 {
    let left = |pool: Pool| pool.total.saturating_sub(pool.used).min(memory.total);
    match (memory.vram, memory.gtt, system) {
        // ggml then allocates the system's ordinary memory.
        (_, _, Some(system)) if is_integrated && is_unified => system,
        // The kernel's version decides which pool serves an integrated GPU, and HIP's figure shows its choice.
        (Some(vram), Some(gtt), _)
            if is_integrated && gtt.total.abs_diff(memory.total) < vram.total.abs_diff(memory.total) =>
        {
            left(gtt).min(system.unwrap_or(u64::MAX))
        }
        (vram, ..) => vram.map_or(memory.total, left),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_gets_what_is_left_of_the_pool_that_hip_uses() {
        let (vram, gtt) = (Some(Pool { total: 512, used: 300 }), Some(Pool { total: 16_000, used: 1000 }));
        let memory = |total| Memory { available: 0, total, vram, gtt };
        assert_eq!(available(memory(512), false, false, Some(100)), 212);
        assert_eq!(available(memory(512), true, false, Some(100)), 212);
        assert_eq!(available(memory(15_990), true, false, Some(28_000)), 15_000);
        assert_eq!(available(memory(15_990), true, false, Some(6000)), 6000);
        assert_eq!(available(memory(512), true, true, Some(28_000)), 28_000);
        assert_eq!(available(Memory { vram: None, gtt: None, ..memory(8192) }, true, false, None), 8192);
    }
}
