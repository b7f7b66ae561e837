// Runs native/host/register.cpp on ggml's real registry, between a fake HIP backend and a fake Vulkan one.
// The argument says which comes first. It prints ggml's devices, then HIP's verdicts and problems.
#include "ggml-backend-impl.h"
#include "cpu/host.h"
#include "host/register.h"

#include <cstdio>
#include <future>
#include <string>
#include <thread>
#include <vector>

extern "C" const char ggml_hip_host_module_dir[] = "";

struct Gpu {
    const char *name, *description, *bus_id;
};

static const Gpu & gpu_of(ggml_backend_dev_t device) {
    return *static_cast<const Gpu *>(device->context);
}

struct Backend {
    const char * name;
    std::vector<Gpu> gpus;
    std::vector<ggml_backend_device> devices;
    ggml_backend_reg registry{};

    Backend(const char * name, std::vector<Gpu> all) : name(name), gpus(all), devices(all.size()) {
        registry.context = this;
        registry.iface.get_name = [](ggml_backend_reg_t self) { return static_cast<Backend *>(self->context)->name; };
        registry.iface.get_device_count = [](ggml_backend_reg_t self) {
            return static_cast<Backend *>(self->context)->devices.size();
        };
        registry.iface.get_device = [](ggml_backend_reg_t self, size_t index) {
            return &static_cast<Backend *>(self->context)->devices.at(index);
        };
        for (size_t index = 0; index < gpus.size(); index++) {
            devices[index] = {{}, &registry, &gpus[index]};
            devices[index].iface.get_name = [](ggml_backend_dev_t self) { return gpu_of(self).name; };
            devices[index].iface.get_description = devices[index].iface.get_name;
            devices[index].iface.get_props = [](ggml_backend_dev_t self, ggml_backend_dev_props * properties) {
                properties->description = gpu_of(self).description;
                properties->device_id = gpu_of(self).bus_id;
            };
        }
    }
};

static Backend vulkan("Vulkan", {
    {"vk-nvidia", "NVIDIA RTX", "0000:01:00.0"},
    {"vk-780m", "AMD Radeon 780M (RADV PHOENIX)", "0000:c1:00.0"},
    {"vk-without-code", "AMD Radeon 780M (RADV PHOENIX)", "0000:02:00.0"},
    {"vk-without-id", "AMD Radeon RX 7900 XTX (RADV NAVI31)", nullptr},
});
static Backend hip("ROCm", {{"hip-780m"}, {"hip-7900"}, {"hip-only"}});

// A thread that counts the devices while they are being added, and is given the time to finish.
static std::future<size_t> count_meanwhile;

static ggml_backend_dev_t hip_device(ggml_backend_reg_t, size_t index) {
    if (!count_meanwhile.valid()) {
        count_meanwhile = std::async(std::launch::async, ggml_backend_dev_count);
        count_meanwhile.wait_for(std::chrono::milliseconds(100));
    }
    return &hip.devices.at(index);
}

const char * ggml_hip_host_cpu_complaint() {
    return "";
}

// The test renames ggml_backend_cuda_reg to this.
extern "C" ggml_backend_reg_t fake_hip() {
    return &hip.registry;
}

bool ggml_hip_report_device(int32_t device, ggml_hip_device_report * report) {
    const struct { const char *name, *bus_id; int index; } gpus[] = {
        {"AMD Radeon 780M", "0000:02:00.0", -1},
        {"AMD Radeon 780M", "0000:C1:00.0", 0},
        {"AMD Radeon RX 7900 XTX", "0000:03:00.0", 1},
        {"AMD Instinct MI300X", "0000:04:00.0", 2},
    };
    if (device >= 4) {
        return false;
    }
    const int verdict = gpus[device].index < 0 ? GGML_HIP_NO_CODE : GGML_HIP_USABLE;
    *report = {gpus[device].name, "", "", gpus[device].bus_id, "", "", 0, verdict, gpus[device].index, false, false};
    return true;
}

bool ggml_hip_report_problem(int32_t, ggml_hip_problem_report *) {
    return false;
}

int main(int, char ** arguments) {
    const std::string first = arguments[1];
    hip.registry.iface.get_device = hip_device;
    if (first != "alone") {
        ggml_backend_register(&vulkan.registry);
    }
    std::thread other(ggml_hip_register, first == "vulkan");
    ggml_hip_register(first == "vulkan");
    other.join();
    ggml_hip_register(first != "vulkan");

    if (count_meanwhile.valid() && count_meanwhile.get() != ggml_backend_dev_count()) {
        printf("another thread saw half a list: ");
    }
    const int32_t gpus = hip.devices.size() + (first == "alone" ? 0 : vulkan.devices.size());
    if (!ggml_hip_host_gpu(gpus - 1) || ggml_hip_host_gpu(gpus)) {
        printf("the check does not get every GPU: ");
    }
    for (size_t index = 0; index < ggml_backend_dev_count(); index++) {
        printf("%s ", ggml_backend_dev_name(ggml_backend_dev_get(index)));
    }
    printf("| verdicts");
    ggml_hip_device_report device;
    for (int index = 0; ggml_hip_registered_device(index, &device); index++) {
        printf(" %d", device.verdict);
    }
    ggml_hip_problem_report problem;
    for (int index = 0; ggml_hip_registered_problem(index, &problem); index++) {
        printf(" | problem %d: %s", problem.kind, problem.cause);
    }
    puts("");
}
