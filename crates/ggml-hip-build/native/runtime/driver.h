// What Linux's GPU driver says through /sys and /dev. On Windows it says nothing.
#pragma once

#include "advice.h"
#include "verdicts.h"

namespace ggml_hip {

// The real chip at a PCI address such as "0000:c1:00.0", whatever HSA_OVERRIDE_GFX_VERSION says. Empty on WSL.
std::string hardware_chip_at(const std::string & pci_bus_id);

// The product at that address in a table like libdrm's amdgpu.ids, or empty.
std::string product_at(const std::string & pci_bus_id, const fs::path & table);

// The real chip of each GPU that the driver offers for computing.
std::vector<std::string> hardware_chips();

// Whether the machine has an AMD GPU, with or without a driver. Windows and WSL do not tell, and count as having one.
bool may_have_amd_gpu();

inline Problem no_amd_gpu() {
    return {GGML_HIP_NO_DEVICE, "this machine has no AMD GPU", "Use the CPU, or another backend"};
}

// What keeps HIP from reaching the driver, if anything.
std::optional<Problem> driver_problem();

}
