// The little of HIP's or CUDA's runtime that the drivers need.
#pragma once

#include <cstdio>
#include <cstdlib>

#ifdef __NVCC__
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#define GPU_COMPUTE_UNITS cudaDevAttrMultiProcessorCount
#else
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#define GPU_COMPUTE_UNITS hipDeviceAttributeMultiprocessorCount
#endif

// Success is 0 in the runtimes, in the vendors' BLAS and in ours.
#define MUST(call) must(int(call), #call)

inline void must(int status, const char * call) {
    if (status != 0) {
        std::fprintf(stderr, "%s failed with status %d\n", call, status);
        std::exit(1);
    }
}

class DeviceMemory {
  public:
    explicit DeviceMemory(size_t size) { MUST(GPU(Malloc)(reinterpret_cast<void **>(&bytes), size)); }
    DeviceMemory(const DeviceMemory &) = delete;
    ~DeviceMemory() { MUST(GPU(Free)(bytes)); }

    char * bytes;
};

inline int compute_units() {
    int count;
    MUST(GPU(DeviceGetAttribute)(&count, GPU_COMPUTE_UNITS, 0));
    return count;
}
