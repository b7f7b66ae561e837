#include "inventory.h"

#include "../blas/builtin.h"
#include "driver.h"
#include "registration.h"
#include "rocblas_files.h"
#include "start.h"
#include "targets.h"
#include "text.h"

#include "ggml-cuda.h"
#include "ggml-hip-config.h"

#include <algorithm>
#include <cstdlib>

#ifndef _WIN32
#include <unistd.h>
#endif

namespace ggml_hip {

namespace {

// Runs a question that is about the calling thread's device.
template <typename Question> auto on_device(int device, Question question) {
    int previous = 0;
    (void) hipGetDevice(&previous);
    (void) hipSetDevice(device);
    const auto answer = question();
    (void) hipSetDevice(previous);
    return answer;
}

// Asking about a kernel makes HIP load it. Otherwise ggml would find out at its first launch, and abort.
std::string error_of_loading_code() {
    int blocks = 0;
    const hipError_t status = hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, blas::any_kernel(), 64, 0);
    if (status == hipSuccess) {
        return "";
    }
    (void) hipGetLastError();
    return hipGetErrorName(status);
}

Gpu describe(const Inventory & all, int device) {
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
    // A bundle's libdrm knows no names, since only a variable could tell it where its table is.
    const std::string product = product_at(pci_bus_id, fs::u8path(all.runtime_library).replace_filename("amdgpu.ids"));
    gpu.name = product.empty() ? properties.name : product;
    gpu.target = properties.gcnArchName;
    gpu.pci_bus_id = pci_bus_id;
    gpu.hardware_chip = hardware_chip_at(pci_bus_id);
    // Only its value tells which of the overrides applied to this device.
    for (const auto & [name, value] : all.overrides) {
        if (!on_windows && gpu.override_variable.empty() && chip_in_override(value) == chip_of(gpu.target)) {
            gpu.override_variable = name;
        }
    }
    gpu.memory = properties.totalGlobalMem;
    gpu.integrated = properties.integrated != 0;
    return gpu;
}

void read_settings(Inventory & all) {
    const char * override_name = "HSA_OVERRIDE_GFX_VERSION";
    // On Windows `environ` is a copy, which can be stale or absent, so the plain name is looked up as well.
    if (const auto value = variable(override_name)) {
        all.overrides[override_name] = *value;
    }
    for (char ** entry = environ; entry && *entry; entry++) {
        if (starts_with(*entry, override_name)) {
            const std::string name = split(*entry, '=').front();
            all.overrides[name] = variable(name.c_str()).value_or("");
        }
    }
    const std::string value = variable("GGML_HIP_BLAS").value_or("");
    if (const auto setting = parse_blas_setting(value)) {
        all.blas = *setting;
    } else {
        all.invalid_blas_setting = value;
    }
}

void list_gpus(Inventory & all, const SharedLibrary & hip, const Circumstances & circumstances) {
    all.runtime_library = to_text(hip.file_with("hipGetDeviceCount"));
    // rocBLAS is loaded before HIP starts, as a linked one is. Once it runs, HIP turns down a library's kernels for
    // all GPUs if they leave out one, such as an integrated GPU beside a card.
    const auto load_rocblas = [&](const std::string & target) {
        all.hsa_listed_gpu = !on_windows;
        if (all.blas != BlasSetting::builtin) {
            load_rocblas_for(target);
        }
    };
    int count = 0;
    all.status = start_hip(hip, circumstances.built, load_rocblas, &count);
    if (hipRuntimeGetVersion(&all.runtime_version) != hipSuccess || all.status != hipSuccess) {
        // ggml would take a leftover error for that of its next kernel.
        (void) hipGetLastError();
    }
    all.fault = fault_of_version(all.runtime_version);
    for (int device = 0; !all.fault && all.status == hipSuccess && device < count; device++) {
        all.gpus.push_back(describe(all, device));
    }
}

bool has_gpu_with_code(const Inventory & all, const std::vector<std::string> & built) {
    return std::any_of(all.gpus.begin(), all.gpus.end(), [&](const Gpu & gpu) { return has_code_for(built, gpu.target); });
}

// Where neither runtime serves, the report is that of the one which at least lists a GPU, or else of the first.
void list_gpus_of_best_runtime(Inventory & all, const Circumstances & circumstances) {
    list_gpus(all, *hip_runtime().library, circumstances);
    if (has_gpu_with_code(all, circumstances.built) || !swap_hip_runtime()) {
        return;
    }
    Inventory other;
    read_settings(other);
    list_gpus(other, *hip_runtime().library, circumstances);
    if (has_gpu_with_code(other, circumstances.built) || (all.gpus.empty() && !other.gpus.empty())) {
        all = std::move(other);
    } else {
        swap_hip_runtime();
    }
}

void load_kernels(Inventory & all, const SharedLibrary & hip, const std::vector<std::string> & built) {
    std::vector<std::string> targets;
    for (const Gpu & gpu : all.gpus) {
        if (gpu.query_error.empty()) {
            targets.push_back(gpu.target);
        }
    }
    if (!has_gpu_with_code(all, built)) {
        return;
    }
    if ((all.fault = temporary_folder_problem()) || (all.fault = register_kernels(hip, targets))) {
        return all.gpus.clear();
    }
    for (size_t device = 0; device < all.gpus.size(); device++) {
        if (has_code_for(built, all.gpus[device].target)) {
            all.gpus[device].code_error = on_device(device, error_of_loading_code);
        }
    }
}

Inventory gather() {
    Inventory all;
    read_settings(all);

    // The answers are kept, since each takes a reading of rocBLAS's files.
    std::map<std::string, std::optional<std::string>> gaps;
    Circumstances circumstances = {};
    circumstances.built = split(GGML_HIP_BUILT_TARGETS, ',');
    circumstances.rocblas_gap = [&](const std::string & target) {
        const auto is_it = [&](const Gpu & gpu) { return gpu.target == target; };
        const int device = std::find_if(all.gpus.begin(), all.gpus.end(), is_it) - all.gpus.begin();
        return gaps.count(target) ? gaps[target] : gaps[target] = on_device(device, [&] { return rocblas_gap(target); });
    };
    const HipRuntime & hip = hip_runtime();
    all.fault = hip.fault;
    if (hip.library) {
        // With a GPU, HIP starts threads that never end. Unloading would take a linked HIP from under them, and giving
        // kernels back waits for one that may itself be waiting for the system's loader.
        if (may_have_amd_gpu()) {
            stay_loaded();
        }
        list_gpus_of_best_runtime(all, circumstances);
        load_kernels(all, *hip.library, circumstances.built);
    }
    if (all.fault || !hip.library) {
        all.status = hipErrorNoDevice;
    }

    circumstances.device_limit = GGML_CUDA_MAX_DEVICES;
    circumstances.hardware_chips = hardware_chips();
    circumstances.blas = all.blas;
    all.verdicts = select_devices(all.gpus, circumstances);
    all.attempts = attempts_so_far();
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
