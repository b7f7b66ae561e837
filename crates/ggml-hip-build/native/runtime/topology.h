// What the kernel driver says about a GPU. HSA_OVERRIDE_GFX_VERSION does not change it.
#pragma once

#include <string>

namespace ggml_hip {

// The chip at a PCI address such as "0000:c1:00.0". Empty where there is no such driver: on WSL and Windows.
std::string hardware_chip_at(const std::string & pci_bus_id);

}
