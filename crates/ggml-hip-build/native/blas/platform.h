// What differs between HIP and CUDA, apart from the multiplying instructions.
#pragma once

#include <stdint.h>

#include <type_traits>

#ifdef __NVCC__
#include <cuda_runtime.h>
#define BLAS_RUNTIME(name) cuda##name
#else
#include <hip/hip_runtime.h>
#define BLAS_RUNTIME(name) hip##name
#endif

#define BLAS_DEVICE __device__ __forceinline__

namespace ggml_hip::blas {

// For device code only: one CPU-side object serves all chips, so the CPU side asks `current_device`.
#if defined(__GFX8__) || defined(__GFX9__)
constexpr int wave_size = 64;
#else
constexpr int wave_size = 32;
#endif

__host__ __device__ constexpr int at_most(int value, int limit) { return value < limit ? value : limit; }
__host__ __device__ constexpr int at_least(int value, int limit) { return value > limit ? value : limit; }
__host__ __device__ constexpr int divide_up(int value, int step) { return (unsigned(value) + step - 1) / step; }

#ifdef __NVCC__

template <class T, int count> struct alignas(sizeof(T) * count > 16 ? 16 : sizeof(T) * count) Vector {
    T items[count];
    BLAS_DEVICE T & operator[](int i) { return items[i]; }
    BLAS_DEVICE const T & operator[](int i) const { return items[i]; }
};

constexpr bool wide_access_needs_alignment = true;
constexpr bool occupancy_counts_waves = false;

template <class V, class T> BLAS_DEVICE V load_global(const T * address) {
    __builtin_assume(__isGlobal(address));
    return *reinterpret_cast<const V *>(address);
}

template <class V, class T> BLAS_DEVICE void store_global(T * address, V value) {
    __builtin_assume(__isGlobal(address));
    *reinterpret_cast<V *>(address) = value;
}

BLAS_DEVICE void hide_value(uint32_t & value) { asm volatile("" : "+r"(value)); }
BLAS_DEVICE uint32_t uniform(uint32_t value) { return value; }

BLAS_DEVICE uint32_t low_halves(uint32_t first, uint32_t second) { return __byte_perm(first, second, 0x5410); }
BLAS_DEVICE uint32_t high_halves(uint32_t first, uint32_t second) { return __byte_perm(first, second, 0x7632); }

#else

template <class T, int count> using Vector = T __attribute__((ext_vector_type(count)));

constexpr bool wide_access_needs_alignment = false;
// The second of a kernel's launch bounds is waves on a SIMD here, and blocks on a compute unit in CUDA.
constexpr bool occupancy_counts_waves = true;

// Promises only the alignment of one element. The address space is named because a pointer that was read from
// memory would otherwise get flat instructions, which also hold up every wait for LDS.
template <class V, class T> struct __attribute__((packed, aligned(sizeof(T)), may_alias)) ElementAligned {
    V value;
};

template <class V, class T> BLAS_DEVICE V load_global(const T * address) {
    return ((const __attribute__((address_space(1))) ElementAligned<V, T> *) address)->value;
}

template <class V, class T> BLAS_DEVICE void store_global(T * address, V value) {
    ((__attribute__((address_space(1))) ElementAligned<V, T> *) address)->value = value;
}

// Costs no instruction, but nothing that depends on `value` can be computed ahead of this point.
BLAS_DEVICE void hide_value([[maybe_unused]] uint32_t & value) {
#ifdef __HIP_DEVICE_COMPILE__
    asm volatile("" : "+v"(value));
#endif
}

// Tells the compiler that all lanes hold the same value.
BLAS_DEVICE uint32_t uniform(uint32_t value) { return __builtin_amdgcn_readfirstlane(value); }

// One half from each of two words. Written with shifts and masks, these take two or three instructions.
BLAS_DEVICE uint32_t low_halves(uint32_t first, uint32_t second) {
    return __builtin_amdgcn_perm(second, first, 0x05040100);
}

BLAS_DEVICE uint32_t high_halves(uint32_t first, uint32_t second) {
    return __builtin_amdgcn_perm(second, first, 0x07060302);
}

#endif

template <int count> using Words = Vector<uint32_t, count>;
template <int count> using Floats = Vector<float, count>;

template <class To, class From> BLAS_DEVICE To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

// Calls `visit` with each number below `count`, as a type. Unlike a pragma, this unrolls however long the body is.
template <int count, int index = 0, class Visit> BLAS_DEVICE void unrolled(Visit visit) {
    if constexpr (index < count) {
        visit(std::integral_constant<int, index>{});
        unrolled<count, index + 1>(visit);
    }
}

// For addresses that are rarely needed. Computed ahead of a loop, each would hold a register throughout it.
BLAS_DEVICE uint32_t late_thread_index() {
    uint32_t thread = threadIdx.x;
    hide_value(thread);
    return thread;
}

struct Device {
    int wave_size, compute_units;
};

inline bool current_device(Device & device) {
#ifdef __NVCC__
    constexpr auto wave_size = cudaDevAttrWarpSize, compute_units = cudaDevAttrMultiProcessorCount;
#else
    constexpr auto wave_size = hipDeviceAttributeWarpSize, compute_units = hipDeviceAttributeMultiprocessorCount;
#endif
    int index;
    return BLAS_RUNTIME(GetDevice)(&index) == BLAS_RUNTIME(Success) &&
           BLAS_RUNTIME(DeviceGetAttribute)(&device.wave_size, wave_size, index) == BLAS_RUNTIME(Success) &&
           BLAS_RUNTIME(DeviceGetAttribute)(&device.compute_units, compute_units, index) == BLAS_RUNTIME(Success);
}

// The most blocks that every runtime takes in each dimension of a grid.
constexpr int grid_limit = 65535;

// Runs `kernel(arguments, first_block)` over a grid of any size, in as many launches as that takes.
template <class Arguments>
bool launch(void (*kernel)(Arguments, uint3), dim3 grid, int threads, Arguments arguments, void * stream) {
    const auto part = [](unsigned left) { return left < grid_limit ? left : grid_limit; };
    uint3 first;
    void * parameters[] = {&arguments, &first};
    for (first.z = 0; first.z < grid.z; first.z += grid_limit) {
        for (first.y = 0; first.y < grid.y; first.y += grid_limit) {
            for (first.x = 0; first.x < grid.x; first.x += grid_limit) {
                const dim3 blocks(part(grid.x - first.x), part(grid.y - first.y), part(grid.z - first.z));
                // Unlike the last error after <<<>>>, this status cannot be left over from another call.
                const auto status =
                    BLAS_RUNTIME(LaunchKernel)(reinterpret_cast<const void *>(kernel), blocks, dim3(threads),
                                               parameters, 0, static_cast<BLAS_RUNTIME(Stream_t)>(stream));
                if (status != BLAS_RUNTIME(Success)) {
                    return false;
                }
            }
        }
    }
    return true;
}

}
