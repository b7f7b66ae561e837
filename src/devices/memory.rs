//! A device's memory pools, as Linux's driver counts them. Asking HIP would make it set up the device.

use super::{Memory, Pool};

pub fn read(pci_bus_id: &str, total: u64) -> Memory {
    if !cfg!(target_os = "linux") {
        return Memory { total, vram: None, gtt: None };
    }
    let number = |pool: &str, figure: &str| {
        let file = format!("/sys/bus/pci/devices/{pci_bus_id}/mem_info_{pool}_{figure}");
        std::fs::read_to_string(file).ok()?.trim().parse().ok()
    };
    let pool = |name| Some(Pool { total: number(name, "total")?, used: number(name, "used")? });
    Memory { total, vram: pool("vram"), gtt: pool("gtt") }
}
