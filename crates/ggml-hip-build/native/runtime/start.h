// Starts the HIP runtime so that every GPU we have code for gets that code.
//
// HIP walks its devices to load a bundle of kernels, and most versions stop at the first one that the bundle has
// nothing for. So the devices with code must come first, which HIP_VISIBLE_DEVICES can arrange before HIP starts.
#pragma once

#include "system.h"

#include <hip/hip_runtime_api.h>

#include <functional>

namespace ggml_hip {

// The user's choice of devices. HIP reads CUDA's variable if its own is unset.
std::optional<std::string> visible_devices();

// hipGetDeviceCount, as the call that starts HIP. If HIP is already running, its order stays.
// Before that, `prepare` is given the target ID of each visible GPU that there is code for. Where only HIP can list
// the GPUs, as on Windows, it is given each of `built`.
hipError_t start_hip(
    const SharedLibrary & hip, const std::vector<std::string> & built,
    const std::function<void(const std::string &)> & prepare, int * device_count);

}
