// Decides which GPUs ggml gets, and with which BLAS. It reads nothing but its arguments.
#pragma once

#include "blas_setting.h"
#include "verdicts.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ggml_hip {

struct Gpu {
    std::string name, target, pci_bus_id;
    // The chip according to the kernel driver, which no override fools. Empty if unknown.
    std::string hardware_chip;
    // The HSA_OVERRIDE_GFX_VERSION variable that gave the device its target, if any.
    std::string override_variable;
    // HIP's error if it could not describe the device.
    std::string query_error;
    // HIP's error if it did not load the code that the program has for the device.
    std::string code_error;
    uint64_t memory = 0;
    bool integrated = false;

    // Whether an override is known to make the device report another chip than it is.
    bool is_disguised() const;
};

// All that the verdicts depend on, apart from the GPUs.
struct Circumstances {
    // The target IDs that the program has code for.
    std::vector<std::string> built;
    size_t device_limit;
    BlasSetting blas;
    // What rocBLAS lacks for a target ID, if anything.
    std::function<std::optional<std::string>(const std::string &)> rocblas_gap;
    // Every chip that the driver has, also those that HIP is not shown.
    std::vector<std::string> hardware_chips;
};

struct Verdict {
    ggml_hip_verdict kind;
    // Why the GPU is left out and what to do or, if it is usable, why it has the BLAS that it has.
    std::string reason, fix;
    bool uses_rocblas = false;
};

// One verdict for each GPU, in HIP's order.
std::vector<Verdict> select_devices(const std::vector<Gpu> & gpus, const Circumstances & circumstances);

}
