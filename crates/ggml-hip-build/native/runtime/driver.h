// What the system says of its GPUs: Linux through /sys and /dev, and Windows through its list of devices.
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

// Whether the machine has an AMD GPU, with or without a driver. Windows and WSL count as having one, since a
// virtual machine's GPU shows under another vendor.
bool may_have_amd_gpu();

inline Problem no_amd_gpu() {
    return {GGML_HIP_NO_DEVICE, "this machine has no AMD GPU", "Use the CPU, or another backend"};
}

// An AMD GPU in Device Manager.
struct Adapter {
    std::string name;
    // Empty unless the driver is AMD's.
    std::string driver_version;
};

// None on Linux, and where Windows does not answer.
std::optional<std::vector<Adapter>> amd_adapters();

// What keeps HIP from reaching the driver, if anything.
std::optional<Problem> driver_problem();

}
