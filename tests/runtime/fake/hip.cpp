// As much of HIP as ggml needs to launch its kernels.

#include "fake.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>
#include <optional>
#include <set>

#ifdef _WIN32
// A process there may have two runtimes. FAKE_BLIND names those that find no GPU.
extern "C" const char * fake_library_name();
#define IS_BLIND fake::listed("FAKE_BLIND", fake_library_name())
#define aligned_alloc(alignment, size) _aligned_malloc(size, alignment)
#define free _aligned_free
#else
#include <unistd.h>
#define IS_BLIND false
#endif

struct ihipStream_t {
    int gpu;
};

namespace {

thread_local int current_device = 0;
thread_local hipError_t last_error = hipSuccess;

struct Launch {
    dim3 grid, block;
    size_t shared;
    hipStream_t stream;
};
thread_local Launch pushed;

void trace(const char * what) {
    if (getenv("FAKE_TRACE")) {
        fprintf(stderr, "trace: %s\n", what);
    }
}

// Like the real runtime's, this list is a static object, and is gone once the library's destructors have run.
struct Modules {
    ~Modules() {
        const bool all = registered > 0 && unregistered == registered;
        trace(all ? "HIP ends with all its modules unregistered" : "HIP ends with modules left, or never had any");
    }

    int registered = 0, unregistered = 0;
} modules;

// The GPU behind each of HIP's numbers. The first call fixes it.
const std::vector<int> & devices() {
    static const auto * const order = [] {
        trace("HIP starts");
        for (char ** entry = environ; getenv("FAKE_LISTS_VARIABLES") && *entry; entry++) {
            fprintf(stderr, "variable: %s\n", *entry);
        }
        std::optional<std::string> visible;
        for (const char * name : {"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"}) {
            std::string value = fake::setting(name);
            value.erase(std::remove(value.begin(), value.end(), '"'), value.end());
            if (getenv(name) && fake::setting(name) != "\"\"") {
                visible = value;
            }
        }
        const int count = getenv("FAKE_LACKS_COMGR") || IS_BLIND ? 0 : fake::gpus().size();
        auto * chosen = new std::vector<int>;
        for (int gpu = 0; !visible && gpu < count; gpu++) {
            chosen->push_back(gpu);
        }
        for (const std::string & item : fake::list(visible.value_or(""))) {
            const bool is_uuid = item.rfind("GPU-", 0) == 0;
            const int gpu = is_uuid ? strtol(item.c_str() + 4, nullptr, 16) : atoi(item.c_str());
            if (gpu < 0 || gpu >= count || (!is_uuid && item != std::to_string(gpu))) {
                break;
            }
            if (std::count(chosen->begin(), chosen->end(), gpu) == 0) {
                chosen->push_back(gpu);
            }
        }
        return chosen;
    }();
    return *order;
}

bool exists(int device) {
    return device >= 0 && device < int(devices().size());
}

// The code object of each target ID in the last bundle that was registered.
std::map<std::string, std::string_view> & entries() {
    static auto * const all = new std::map<std::string, std::string_view>;
    return *all;
}

// A compressed bundle would go through comgr's cache, which may give it another's code.
void read_entries(const char * bundle) {
    if (strncmp(bundle, "__CLANG_OFFLOAD_BUNDLE__", 24) != 0) {
        fputs("fake HIP: the bundle is not a plain one\n", stderr);
        abort();
    }
    uint64_t count, entry[3];
    memcpy(&count, bundle + 24, sizeof count);
    for (const char * next = bundle + 32; count--; next += sizeof entry + entry[2]) {
        memcpy(entry, next, sizeof entry);
        const std::string id(next + sizeof entry, entry[2]);
        entries()[id.substr(id.find("--") + 2)] = {bundle + entry[0], entry[1]};
    }
}

// Like the real loader, this stops at the first device without an entry, and refuses code for another chip.
bool has_code(int device) {
    const auto has_entry = [](int gpu) { return entries().count(fake::gpus()[gpu]); };
    const std::string & target = fake::gpus()[devices()[device]], chip = target.substr(0, target.find(':'));
    return std::all_of(devices().begin(), devices().begin() + device + 1, has_entry) &&
           entries()[target].find("amdhsa--" + chip) != std::string_view::npos;
}

std::map<const void *, const char *> & kernel_names() {
    static auto * const names = new std::map<const void *, const char *>;
    return *names;
}

// Why a kernel cannot be had on the current device.
hipError_t load(const void * function) {
    const bool is_there = kernel_names().count(function) && has_code(current_device);
    return is_there && !getenv("FAKE_CANNOT_READ_CODE") ? hipSuccess : fake::fail(hipErrorInvalidDeviceFunction);
}

int compute_units() {
    return getenv("FAKE_UNITS") ? atoi(getenv("FAKE_UNITS")) : 6;
}

// Adds each kernel's name to the file FAKE_LAUNCHES, once.
void record(const char * name) {
    static auto * const seen = new std::set<const char *>;
    if (getenv("FAKE_LAUNCHES") && seen->insert(name).second) {
        std::ofstream(getenv("FAKE_LAUNCHES"), std::ios::app) << name << '\n';
    }
}

hipError_t report(const char * what, int device) {
    if (!exists(device)) {
        return fake::fail(hipErrorInvalidDevice);
    }
    fake::event(what, devices()[device]);
    return hipSuccess;
}

hipError_t allocate(const char * what, void ** pointer, size_t size) {
    *pointer = aligned_alloc(256, (size / 256 + 1) * 256);
    return report(what, current_device);
}

}

int fake::current_gpu() {
    return devices().at(current_device);
}

void fake::event(const std::string & what, int gpu, hipStream_t stream) {
    fprintf(stderr, "fake: %s %d %p\n", what.c_str(), gpu, static_cast<void *>(stream));
}

hipError_t fake::fail(hipError_t error) {
    return last_error = error;
}

extern "C" {

void ** __hipRegisterFatBinary(const char * const * wrapper) {
    static void * module;
    if (getenv("FAKE_TURNS_DOWN_MODULES")) {
        return nullptr;
    }
    read_entries(wrapper[1]);
    modules.registered++;
    return &module;
}

void __hipRegisterFunction(void ** module, const void * function, char *, const char * name) {
    if (!module) {
        abort();
    }
    kernel_names()[function] = name;
}

void __hipRegisterVar() {}

void __hipUnregisterFatBinary() {
    modules.unregistered++;
    trace("a module is unregistered");
}

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared, hipStream_t stream) {
    pushed = {grid, block, shared, stream};
    return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3 * grid, dim3 * block, size_t * shared, hipStream_t * stream) {
    *grid = pushed.grid;
    *block = pushed.block;
    *shared = pushed.shared;
    *stream = pushed.stream;
    return hipSuccess;
}

}

hipError_t hipLaunchKernel(const void * function, dim3, dim3, void **, size_t, hipStream_t stream) {
    if (load(function) != hipSuccess) {
        return last_error;
    }
    if (stream && stream->gpu != fake::current_gpu()) {
        return fake::fail(hipErrorInvalidResourceHandle);
    }
    record(kernel_names().at(function));
    const bool builtin = strstr(kernel_names().at(function), "8ggml_hip4blas");
    fake::event(builtin ? "builtin" : "kernel", fake::current_gpu(), stream);
    return hipSuccess;
}

hipError_t hipLaunchCooperativeKernel(const void * function, dim3 grid, dim3 block, void ** arguments, unsigned bytes, hipStream_t stream) {
    return hipLaunchKernel(function, grid, block, arguments, bytes, stream);
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int * blocks, const void * function, int, size_t) {
    *blocks = 2;
    return load(function);
}

hipError_t hipGetLastError() {
    const hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}

hipError_t hipPeekAtLastError() {
    return last_error;
}

const char * hipGetErrorName(hipError_t error) {
    return error == hipErrorNoDevice ? "hipErrorNoDevice" : "another error";
}

const char * hipGetErrorString(hipError_t error) {
    return hipGetErrorName(error);
}

// The real one starts the runtime too.
hipError_t hipRuntimeGetVersion(int * version) {
    devices();
    *version = std::stoi(fake::setting("FAKE_VERSION"));
    return hipSuccess;
}

hipError_t hipGetDeviceCount(int * count) {
    *count = devices().size();
    return *count > 0 ? hipSuccess : fake::fail(hipErrorNoDevice);
}

hipError_t hipGetDevice(int * device) {
    *device = current_device;
    return hipSuccess;
}

hipError_t hipSetDevice(int device) {
    if (!exists(device)) {
        return fake::fail(hipErrorInvalidDevice);
    }
    current_device = device;
    return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t * properties, int device) {
    if (!exists(device) || fake::listed("FAKE_BROKEN", std::to_string(devices()[device]))) {
        return fake::fail(hipErrorInvalidDevice);
    }
    const int gpu = devices()[device];
    *properties = {};
    snprintf(properties->name, sizeof properties->name, "GPU %d", gpu);
    snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s", fake::gpus()[gpu].c_str());
    properties->integrated = fake::listed("FAKE_INTEGRATED", std::to_string(gpu));
    properties->totalGlobalMem = size_t(gpu + 1) << 30;
    properties->multiProcessorCount = compute_units();
    properties->sharedMemPerBlock = 65536;
    properties->warpSize = strncmp(properties->gcnArchName, "gfx1", 4) == 0 ? 32 : 64;
    return hipSuccess;
}

hipError_t hipDeviceGetPCIBusId(char * id, int length, int device) {
    snprintf(id, length, "0000:%02x:00.0", 0xc0 + devices().at(device));
    return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int * value, hipDeviceAttribute_t attribute, int device) {
    const bool narrow_waves = fake::gpus()[devices().at(device)].rfind("gfx1", 0) == 0;
    *value = attribute == hipDeviceAttributeMultiprocessorCount ? compute_units()
           : attribute == hipDeviceAttributeCooperativeLaunch   ? 1
           : attribute == hipDeviceAttributeWarpSize            ? (narrow_waves ? 32 : 64)
                                                                : 0;
    return report("attribute", device);
}

hipError_t hipDeviceCanAccessPeer(int * can_access, int device, int peer) {
    *can_access = 1;
    return report("can-access-from", device) == hipSuccess ? report("can-access-to", peer) : last_error;
}

hipError_t hipMemcpyPeerAsync(void *, int to, const void *, int from, size_t, hipStream_t) {
    return report("copy-from", from) == hipSuccess ? report("copy-to", to) : last_error;
}

hipError_t hipMemCreate(hipMemGenericAllocationHandle_t *, size_t, const hipMemAllocationProp * p, unsigned long long) {
    return report("mem-create", p->location.id);
}

hipError_t hipMemGetAllocationGranularity(size_t *, const hipMemAllocationProp * p, hipMemAllocationGranularity_flags) {
    return report("granularity", p->location.id);
}

hipError_t hipMemSetAccess(void *, size_t, const hipMemAccessDesc * access, size_t count) {
    return report("set-access", access[count - 1].location.id);
}

hipError_t hipStreamCreateWithFlags(hipStream_t * stream, unsigned) {
    if (getenv("FAKE_HAS_NO_COPY_KERNELS")) {
        abort();
    }
    *stream = new ihipStream_t{fake::current_gpu()};
    return report("stream", current_device);
}

hipError_t hipDeviceDisablePeerAccess(int peer) { return report("disable-peer", peer); }
hipError_t hipDeviceEnablePeerAccess(int peer, unsigned) { return report("enable-peer", peer); }
hipError_t hipMemAdvise(const void *, size_t, hipMemoryAdvise, int device) { return report("advise", device); }
hipError_t hipMemGetInfo(size_t * free, size_t * total) { *free = *total = size_t(1) << 30; return hipSuccess; }
hipError_t hipMallocManaged(void ** pointer, size_t size, unsigned) { return allocate("managed", pointer, size); }
hipError_t hipHostMalloc(void ** pointer, size_t size, unsigned) { return allocate("host-malloc", pointer, size); }
hipError_t hipHostRegister(void *, size_t, unsigned) { return report("host-register", current_device); }
hipError_t hipHostFree(void * pointer) { free(pointer); return hipSuccess; }
hipError_t hipMemset(void *, int, size_t) { return hipSuccess; }
hipError_t hipMemsetAsync(void *, int, size_t, hipStream_t) { return hipSuccess; }
hipError_t hipFuncSetAttribute(const void *, hipFuncAttribute, int) { return hipSuccess; }
hipError_t hipDeviceSynchronize() { return hipSuccess; }
hipError_t hipEventDestroy(hipEvent_t) { return hipSuccess; }
hipError_t hipStreamSynchronize(hipStream_t) { return hipSuccess; }
hipError_t hipStreamDestroy(hipStream_t) { trace("a stream is destroyed"); return hipSuccess; }
hipError_t hipEventCreateWithFlags(hipEvent_t *, unsigned) { return hipSuccess; }
hipError_t hipEventRecord(hipEvent_t, hipStream_t) { return hipSuccess; }
hipError_t hipStreamWaitEvent(hipStream_t, hipEvent_t, unsigned) { return hipSuccess; }

// With FAKE_MEMORY the GPU has only that many MiB, and each size is reported. Such tests have one thread.
static auto & buffer_sizes = *new std::map<void *, size_t>;

hipError_t hipMalloc(void ** pointer, size_t size) {
    if (!getenv("FAKE_MEMORY")) {
        return allocate("malloc", pointer, size);
    }
    size_t total = size;
    for (const auto & buffer : buffer_sizes) {
        total += buffer.second;
    }
    if (total > std::stoull(fake::setting("FAKE_MEMORY")) << 20) {
        fputs("the GPU is full\n", stderr);
        return fake::fail(hipErrorOutOfMemory);
    }
    fprintf(stderr, "size: %zu\n", size);
    const hipError_t status = allocate("malloc", pointer, size);
    buffer_sizes[*pointer] = size;
    return status;
}

hipError_t hipFree(void * pointer) {
    trace("memory is freed");
    if (getenv("FAKE_MEMORY")) {
        buffer_sizes.erase(pointer);
    }
    free(pointer);
    return hipSuccess;
}

// ggml's CPU-side code reads back the choice of experts.
hipError_t hipMemcpyAsync(void * to, const void * from, size_t size, hipMemcpyKind, hipStream_t) {
    memmove(to, from, size);
    return hipSuccess;
}

hipError_t hipMemcpy2DAsync(void *, size_t, const void *, size_t, size_t, size_t, hipMemcpyKind, hipStream_t) {
    return hipSuccess;
}

// A graph is not replayed: its launches were reported as they were captured.
hipError_t hipStreamBeginCapture(hipStream_t, hipStreamCaptureMode) { return report("begin-capture", current_device); }
hipError_t hipGraphLaunch(hipGraphExec_t, hipStream_t) { return hipSuccess; }
hipError_t hipGraphDestroy(hipGraph_t) { return hipSuccess; }
hipError_t hipGraphExecDestroy(hipGraphExec_t) { return hipSuccess; }

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t * graph) {
    *graph = reinterpret_cast<hipGraph_t>(stream);
    return report("end-capture", current_device);
}

hipError_t hipGraphInstantiate(hipGraphExec_t * instance, hipGraph_t graph, hipGraphNode_t *, char *, size_t) {
    *instance = reinterpret_cast<hipGraphExec_t>(graph);
    return hipSuccess;
}

hipError_t hipGraphExecUpdate(hipGraphExec_t, hipGraph_t, hipGraphNode_t *, hipGraphExecUpdateResult *) {
    return hipSuccess;
}
