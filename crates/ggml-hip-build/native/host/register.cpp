// Puts the HIP backend into a host's registry, and shares out the GPUs between it and the host's Vulkan backend.
#include "register.h"

#include "../cpu/host.h"
#include "abi.h"
#include "ggml-backend-impl.h"
#include "ggml-cuda.h"
#include "ggml-impl.h"
#include "registry.h"

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#ifdef _WIN32
#include "../runtime/windows_api.h"
#endif

// The build defines it in an object of its own.
extern "C" const char ggml_hip_host_module_dir[];

namespace {

namespace fs = std::filesystem;

using Devices = std::vector<ggml_backend_dev_t>;

// Each is set once.
mismatch wrong_ggml;
std::optional<ggml_hip_problem_report> refusal;
std::vector<bool> is_left_to_vulkan;

// Older trees have no such field.
template <typename Properties> auto bus_id_in(const Properties & properties, int) -> decltype(+properties.device_id) {
    return properties.device_id;
}
template <typename Properties> const char * bus_id_in(const Properties &, long) {
    return nullptr;
}

bool is_same_gpu(ggml_backend_dev_t vulkan, const ggml_hip_device_report & hip) {
    ggml_backend_dev_props properties;
    ggml_backend_dev_get_props(vulkan, &properties);
    // Without an address the name must do. Mesa adds its own to it, as in "AMD Radeon 780M (RADV PHOENIX)".
    const char * bus_id = bus_id_in(properties, 0);
    const std::string theirs = bus_id ? bus_id : properties.description, ours = bus_id ? hip.pci_bus_id : hip.name;
    const auto is_same_letter = [](unsigned char one, unsigned char other) { return tolower(one) == tolower(other); };
    return !ours.empty() && theirs.size() >= ours.size() &&
           std::equal(ours.begin(), ours.end(), theirs.begin(), is_same_letter);
}

Devices devices_of(ggml_backend_reg_t backend) {
    Devices devices(backend ? ggml_backend_reg_dev_count(backend) : 0);
    for (size_t index = 0; index < devices.size(); index++) {
        devices[index] = ggml_backend_reg_dev_get(backend, index);
    }
    return devices;
}

// A backend finds its own devices by their numbers, so the registry is given a copy of it that lists fewer.
void register_without(ggml_backend_reg_t backend, const Devices & hidden) {
    struct View : ggml_backend_reg {
        Devices shown;
    };
    if (hidden.empty()) {
        return ggml_backend_register(backend);
    }
    // The registry keeps it until the process ends.
    View * view = new View{*backend, devices_of(backend)};
    for (ggml_backend_dev_t device : hidden) {
        view->shown.erase(std::remove(view->shown.begin(), view->shown.end(), device), view->shown.end());
    }
    view->iface.get_device_count = [](ggml_backend_reg_t self) { return static_cast<View *>(self)->shown.size(); };
    view->iface.get_device = [](ggml_backend_reg_t self, size_t index) { return static_cast<View *>(self)->shown.at(index); };
    ggml_backend_register(view);
}

void register_beside(ggml_backend_reg_t vulkan, bool vulkan_first) {
    const Devices hip_devices = devices_of(ggml_backend_cuda_reg());
    Devices also_in_vulkan, also_in_hip;
    is_left_to_vulkan.resize(hip_devices.size());
    ggml_hip_device_report gpu;
    for (int32_t number = 0; ggml_hip_report_device(number, &gpu); number++) {
        for (ggml_backend_dev_t device : devices_of(gpu.ggml_index >= 0 ? vulkan : nullptr)) {
            if (is_same_gpu(device, gpu)) {
                also_in_vulkan.push_back(hip_devices.at(gpu.ggml_index));
                also_in_hip.push_back(device);
                is_left_to_vulkan[gpu.ggml_index] = vulkan_first;
            }
        }
    }
    if (!vulkan || vulkan_first || hip_devices.empty()) {
        return register_without(ggml_backend_cuda_reg(), also_in_vulkan);
    }
    // Hosts take the first GPU in the list, and this is the only way to move a backend down it.
    ggml_backend_unload(vulkan);
    ggml_backend_register(ggml_backend_cuda_reg());
    register_without(vulkan, also_in_hip);
}

fs::path program_folder() {
#ifdef _WIN32
    return fs::path(ggml_hip::file_of_module(nullptr)).parent_path();
#else
    std::error_code error;
    return fs::read_symlink("/proc/self/exe", error).parent_path();
#endif
}

// ggml_backend_load_all looks in these folders too, but then runs whatever it finds in the working directory.
void load_modules() {
    for (const fs::path & folder : {fs::u8path(ggml_hip_host_module_dir), program_folder()}) {
        if (folder.is_absolute() && !ggml_backend_reg_by_name("CPU")) {
            ggml_backend_load_all_from_path(folder.u8string().c_str());
        }
    }
}

std::optional<ggml_hip_problem_report> find_refusal() {
    // This comes first, since any of the host's functions may use what the CPU lacks.
    if (const char * cause = ggml_hip_host_cpu_complaint(); *cause) {
        return {{cause, GGML_HIP_HOST_CPU_FIX, GGML_HIP_UNSUPPORTED_CPU}};
    }
    wrong_ggml = find_mismatch("the HIP backend", "Make sure that the program links and loads only its host's own ggml");
    if (*wrong_ggml.cause) {
        return {{wrong_ggml.cause, wrong_ggml.fix, GGML_HIP_WRONG_GGML}};
    }
    return std::nullopt;
}

bool is_refused() {
    static const bool answer = (refusal = find_refusal()).has_value();
    return answer;
}

// The backend itself, also once the registry has a copy that lists fewer devices.
ggml_backend_reg_t whole_vulkan() {
    static ggml_backend_reg_t found = nullptr;
    const std::lock_guard lock(ggml_hip::registry_mutex());
    return found = found ? found : ggml_backend_reg_by_name("Vulkan");
}

void register_once(bool vulkan_first) {
    if (is_refused()) {
        GGML_LOG_ERROR("ggml-hip: no GPU is used: %s. %s.\n", refusal->cause, refusal->fix);
        return;
    }
    // This starts HIP, which is slow, so other threads are not yet kept waiting.
    ggml_backend_cuda_reg();
    const std::lock_guard lock(ggml_hip::registry_mutex());
    // A host whose backends are modules loads them only into an empty registry, which this will no longer be.
    const bool awaits_modules = GGML_HIP_HOST_HAS_MODULES && ggml_backend_reg_count() == 0;
    if (awaits_modules && vulkan_first) {
        load_modules();
    }
    // Unloading a module would close it, so one that is already there keeps its place.
    register_beside(whole_vulkan(), vulkan_first || GGML_HIP_HOST_HAS_MODULES);
    if (awaits_modules && !vulkan_first) {
        load_modules();
    }
}

}

void ggml_hip_register(bool vulkan_first) {
    static std::once_flag once;
    std::call_once(once, register_once, vulkan_first);
}

void * ggml_hip_host_gpu(int32_t index) {
    if (is_refused()) {
        return nullptr;
    }
    Devices all = devices_of(ggml_backend_cuda_reg());
    for (ggml_backend_dev_t device : devices_of(whole_vulkan())) {
        all.push_back(device);
    }
    return static_cast<size_t>(index) < all.size() ? all[index] : nullptr;
}

bool ggml_hip_registered_device(int32_t device, ggml_hip_device_report * report) {
    if (refusal || !ggml_hip_report_device(device, report)) {
        return false;
    }
    if (report->ggml_index >= 0 && is_left_to_vulkan.at(report->ggml_index)) {
        report->verdict = GGML_HIP_LEFT_TO_VULKAN;
        report->ggml_index = -1;
        report->reason = "Vulkan comes first, and serves this GPU";
        report->fix = "To use HIP, call `register()` before anything else that concerns ggml's backends";
    }
    return true;
}

bool ggml_hip_registered_problem(int32_t index, ggml_hip_problem_report * report) {
    if (!refusal) {
        return ggml_hip_report_problem(index, report);
    }
    *report = *refusal;
    return index == 0;
}
