#include "inventory.h"

#include "hipblas_calls.h"
#include "rocblas_files.h"
#include "start.h"
#include "targets.h"
#include "text.h"
#include "topology.h"

#include "ggml-cuda.h"
#include "ggml-hip-config.h"

#include <algorithm>
#include <cstdlib>

#ifndef _WIN32
#include <dlfcn.h>
#include <unistd.h>
#endif

namespace ggml_hip {

namespace {

// HSA also reads HSA_OVERRIDE_GFX_VERSION_<node>. The value tells which of them applied to a device.
std::string override_variable_giving([[maybe_unused]] const std::string & chip) {
#ifndef _WIN32
    for (char ** entry = environ; entry && *entry; entry++) {
        if (!starts_with(*entry, "HSA_OVERRIDE_GFX_VERSION")) {
            continue;
        }
        const std::vector<std::string> name_and_value = split(*entry, '=');
        std::string version;
        for (const std::string & number : split(name_and_value.back(), '.')) {
            version += (version.empty() ? "" : ".") + std::to_string(std::strtoul(number.c_str(), nullptr, 10));
        }
        if (version == version_of(chip)) {
            return name_and_value.front();
        }
    }
#endif
    return "";
}

std::string runtime_library() {
#ifndef _WIN32
    Dl_info library;
    // Taking the function's address could give a stub in the executable instead.
    if (void * function = dlsym(RTLD_DEFAULT, "hipGetDeviceCount"); function && dladdr(function, &library)) {
        return library.dli_fname;
    }
#endif
    return "";
}

Gpu describe(int device) {
    Gpu gpu;
    hipDeviceProp_t properties;
    char pci_bus_id[32] = {};
    hipError_t status = hipGetDeviceProperties(&properties, device);
    if (status == hipSuccess) {
        status = hipDeviceGetPCIBusId(pci_bus_id, sizeof pci_bus_id, device);
    }
    if (status != hipSuccess) {
        gpu.query_error = hipGetErrorName(status);
        (void) hipGetLastError();
        return gpu;
    }
    gpu.name = properties.name;
    gpu.target = properties.gcnArchName;
    gpu.pci_bus_id = pci_bus_id;
    gpu.hardware_chip = hardware_chip_at(pci_bus_id);
    gpu.override_variable = override_variable_giving(chip_of(gpu.target));
    gpu.memory = properties.totalGlobalMem;
    gpu.integrated = properties.integrated != 0;
    return gpu;
}

void read_blas_setting(Inventory & all) {
    const char * variable = std::getenv("GGML_HIP_BLAS");
    const std::string value = variable ? variable : "";
    if (value == "rocblas") {
        all.blas = BlasSetting::rocblas;
    } else if (value == "builtin") {
        all.blas = BlasSetting::builtin;
    } else if (value != "auto") {
        all.invalid_blas_setting = value;
    }
}

Inventory gather() {
    Inventory all;
    read_blas_setting(all);
    all.runtime_library = runtime_library();

    Circumstances circumstances = {};
    circumstances.built = split(GGML_HIP_BUILT_TARGETS, ',');
    int count = 0;
    all.status = start_hip(circumstances.built, &count);
    if (hipRuntimeGetVersion(&all.runtime_version) != hipSuccess || all.status != hipSuccess) {
        // ggml would take a leftover error for that of its next kernel.
        (void) hipGetLastError();
    }
    for (int device = 0; all.status == hipSuccess && device < count; device++) {
        all.gpus.push_back(describe(device));
    }

    circumstances.device_limit = GGML_CUDA_MAX_DEVICES;
    circumstances.loading_stops_at_device_without_code =
        loading_stops_at_device_without_code(all.runtime_version, GGML_HIP_COMPRESSED_BUNDLES);
    circumstances.user_chose_devices = visible_devices() != nullptr;
    circumstances.blas = all.blas;
#if GGML_HIP_WITH_ROCBLAS
    keep_hipblas_linked();
    circumstances.rocblas_gap = rocblas_gap;
#else
    circumstances.rocblas_gap = [](const std::string &) { return "this program was built without rocBLAS"; };
#endif
    all.verdicts = judge(all.gpus, circumstances);
    all.rocblas_failed = std::vector<std::atomic<bool>>(all.gpus.size());
    for (size_t device = 0; device < all.gpus.size(); device++) {
        if (all.verdicts[device].kind == GGML_HIP_USABLE) {
            all.usable.push_back(static_cast<int>(device));
        }
    }
    return all;
}

}

int Inventory::ggml_index(int runtime_device) const {
    const auto found = std::find(usable.begin(), usable.end(), runtime_device);
    return found == usable.end() ? -1 : static_cast<int>(found - usable.begin());
}

const Inventory & inventory() {
    // Never destroyed: static destructors may still free ggml's buffers.
    static const Inventory * const all = new Inventory(gather());
    return *all;
}

}
