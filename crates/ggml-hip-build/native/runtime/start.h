// Starts the HIP runtime, after whatever must be loaded before it.
#pragma once

#include "advice.h"

#include <hip/hip_runtime_api.h>

#include <functional>

namespace ggml_hip {

// HIP compiles a few kernels of its own for a GPU's first stream, and crashes if it cannot write temporary files then.
std::optional<Problem> temporary_folder_problem();

// hipGetDeviceCount, as the call that starts HIP.
// Before that, `prepare` is given the target ID of each visible GPU that there is code for. Where only HIP can list
// the GPUs, as on Windows, it is given each of `built`.
hipError_t start_hip(
    const SharedLibrary & hip, const std::vector<std::string> & built,
    const std::function<void(const std::string &)> & prepare, int * device_count);

}
