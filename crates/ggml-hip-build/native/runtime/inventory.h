// The machine's GPUs and the verdict on each, gathered once.
#pragma once

#include "libraries.h"
#include "select_devices.h"

#include <hip/hip_runtime_api.h>

#include <atomic>
#include <map>

namespace ggml_hip {

struct Inventory {
    // The result of listing the devices.
    hipError_t status = hipSuccess;
    int runtime_version = 0;
    std::string runtime_library;
    std::optional<Problem> fault;
    // Whether the layer below HIP has a visible GPU that there is code for.
    bool hsa_listed_gpu = false;
    std::vector<Attempt> attempts;
    BlasSetting blas = BlasSetting::automatic;
    std::string invalid_blas_setting;
    // The values of HSA_OVERRIDE_GFX_VERSION and of HSA_OVERRIDE_GFX_VERSION_<node>, which HSA also reads, by name.
    std::map<std::string, std::string> overrides;

    // These three go by HIP's number for the device.
    std::vector<Gpu> gpus;
    std::vector<Verdict> verdicts;
    mutable std::vector<std::atomic<bool>> rocblas_failed;

    // HIP's number for each of ggml's devices.
    std::vector<int> usable;

    // ggml's number for one of HIP's devices, or -1.
    int ggml_index(int runtime_device) const;
};

// The first call starts HIP and settles the verdicts. Any thread may call it.
const Inventory & inventory();

}
