// HIP's device calls as ggml sees them: only the usable devices exist, numbered from 0.

#include "../shim/ggml-hip-calls.h"
#include "inventory.h"
#include "log.h"

#include <cstdio>
#include <mutex>

using namespace ggml_hip;

namespace {

// Makes `call` with HIP's numbers for ggml's devices. -1 must not reach HIP, to which it can mean the CPU.
template <typename Call, typename... Devices> hipError_t with_runtime_numbers(Call call, Devices... devices) {
    return ((ggml_hip_runtime_device(devices) < 0) || ...) ? hipErrorInvalidDevice
                                                           : call(ggml_hip_runtime_device(devices)...);
}

bool translate(hipMemLocation & location) {
    if (location.type != hipMemLocationTypeDevice) {
        return true;
    }
    location.id = ggml_hip_runtime_device(location.id);
    return location.id >= 0;
}

hipError_t leave_unusable_device() {
    int device;
    return ggml_hip_get_device(&device);
}

}

int ggml_hip_runtime_device(int device) {
    const std::vector<int> & usable = inventory().usable;
    return device >= 0 && static_cast<size_t>(device) < usable.size() ? usable[device] : -1;
}

hipError_t ggml_hip_get_device_count(int * count) {
    const Inventory & all = inventory();
    // Logged here, when ggml starts, so that asking for the verdicts earlier prints nothing.
    static std::once_flag logged;
    std::call_once(logged, log_findings, std::cref(all));
    *count = static_cast<int>(all.usable.size());
    // ggml would log an error, where we have said why or there is nothing to say.
    return hipSuccess;
}

hipError_t ggml_hip_get_device(int * device) {
    const Inventory & all = inventory();
    if (all.usable.empty()) {
        return hipErrorNoDevice;
    }
    int current = 0;
    if (const hipError_t status = hipGetDevice(&current); status != hipSuccess) {
        return status;
    }
    *device = all.ggml_index(current);
    if (*device >= 0) {
        return hipSuccess;
    }
    // Every thread starts on HIP's device 0, usable or not, and ggml acts on this answer without setting a device.
    *device = 0;
    return hipSetDevice(all.usable.front());
}

hipError_t ggml_hip_set_device(int device) {
    return with_runtime_numbers(hipSetDevice, device);
}

hipError_t ggml_hip_get_device_properties(hipDeviceProp_t * properties, int device) {
    const auto describe = [&](int number) {
        const hipError_t status = hipGetDeviceProperties(properties, number);
        std::snprintf(properties->name, sizeof properties->name, "%s", inventory().gpus[number].name.c_str());
        return status;
    };
    return with_runtime_numbers(describe, device);
}

hipError_t ggml_hip_device_get(hipDevice_t * handle, int device) {
    // In HIP a handle is a device number. ggml passes it back to ggml_hip_device_get_attribute, so it stays ggml's.
    if (ggml_hip_runtime_device(device) < 0) {
        return hipErrorInvalidDevice;
    }
    *handle = device;
    return hipSuccess;
}

hipError_t ggml_hip_device_get_attribute(int * value, hipDeviceAttribute_t attribute, int device) {
    return with_runtime_numbers([&](int number) { return hipDeviceGetAttribute(value, attribute, number); }, device);
}

hipError_t ggml_hip_device_get_pci_bus_id(char * id, int length, int device) {
    return with_runtime_numbers([&](int number) { return hipDeviceGetPCIBusId(id, length, number); }, device);
}

hipError_t ggml_hip_device_can_access_peer(int * can_access, int device, int peer) {
    return with_runtime_numbers(
        [&](int number, int peer_number) { return hipDeviceCanAccessPeer(can_access, number, peer_number); }, device,
        peer);
}

hipError_t ggml_hip_device_enable_peer_access(int peer, unsigned int flags) {
    return with_runtime_numbers([&](int number) { return hipDeviceEnablePeerAccess(number, flags); }, peer);
}

hipError_t ggml_hip_device_disable_peer_access(int peer) {
    return with_runtime_numbers([](int number) { return hipDeviceDisablePeerAccess(number); }, peer);
}

hipError_t ggml_hip_memcpy_peer_async(
    void * to, int to_device, const void * from, int from_device, size_t size, hipStream_t stream) {
    return with_runtime_numbers(
        [&](int to_number, int from_number) {
            return hipMemcpyPeerAsync(to, to_number, from, from_number, size, stream);
        },
        to_device, from_device);
}

hipError_t ggml_hip_mem_advise(const void * pointer, size_t size, hipMemoryAdvise advice, int device) {
    return with_runtime_numbers([&](int number) { return hipMemAdvise(pointer, size, advice, number); }, device);
}

hipError_t ggml_hip_mem_create(
    hipMemGenericAllocationHandle_t * handle, size_t size, const hipMemAllocationProp * properties,
    unsigned long long flags) {
    hipMemAllocationProp translated = *properties;
    return translate(translated.location) ? hipMemCreate(handle, size, &translated, flags) : hipErrorInvalidDevice;
}

hipError_t ggml_hip_mem_get_allocation_granularity(
    size_t * granularity, const hipMemAllocationProp * properties, hipMemAllocationGranularity_flags option) {
    hipMemAllocationProp translated = *properties;
    return translate(translated.location) ? hipMemGetAllocationGranularity(granularity, &translated, option)
                                          : hipErrorInvalidDevice;
}

hipError_t ggml_hip_mem_set_access(void * pointer, size_t size, const hipMemAccessDesc * access, size_t count) {
    std::vector<hipMemAccessDesc> translated(access, access + count);
    for (hipMemAccessDesc & entry : translated) {
        if (!translate(entry.location)) {
            return hipErrorInvalidDevice;
        }
    }
    return hipMemSetAccess(pointer, size, translated.data(), count);
}

hipError_t ggml_hip_host_malloc(void ** pointer, size_t size, unsigned int flags) {
    const hipError_t status = leave_unusable_device();
    return status == hipSuccess ? hipHostMalloc(pointer, size, flags) : status;
}

hipError_t ggml_hip_host_register(void * pointer, size_t size, unsigned int flags) {
    const hipError_t status = leave_unusable_device();
    return status == hipSuccess ? hipHostRegister(pointer, size, flags) : status;
}
