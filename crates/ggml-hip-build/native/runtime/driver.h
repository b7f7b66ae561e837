// What Linux's GPU driver says through /sys and /dev. On Windows it says nothing.
#pragma once

#include "advice.h"

namespace ggml_hip {

// The real chip at a PCI address such as "0000:c1:00.0", whatever HSA_OVERRIDE_GFX_VERSION says. Empty on WSL.
std::string hardware_chip_at(const std::string & pci_bus_id);

// What keeps HIP from reaching the driver, if anything.
std::optional<Problem> driver_problem();

}
