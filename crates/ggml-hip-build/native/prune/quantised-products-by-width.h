// Read before the quantised-matmul instances for the weight types in GGML_HIP_MMQ_TYPE. In older trees a rule, and no
// table, says which widths a chip launches. The rest get trivial bodies, and on the CPU side all do.
// Only CDNA splits a product, and adds the parts up.
#pragma once

#include "ggml-cuda/mmq.cuh"

#ifdef CDNA
#define GGML_HIP_SPLITS_PRODUCTS true
#else
#define GGML_HIP_SPLITS_PRODUCTS false
#endif

#ifdef __HIP_DEVICE_COMPILE__
static constexpr __device__ int ggml_hip_stub_width(int width, bool is_fixup) {
    const bool is_in_table = width <= get_mmq_x_max_device() && width % mmq_get_granularity_device(width) == 0;
    return ggml_hip_stub_size(is_in_table && (GGML_HIP_SPLITS_PRODUCTS || !is_fixup), width);
}
#else
#define ggml_hip_stub_width(width, is_fixup) width
#endif

#define GGML_HIP_EMPTY_KERNELS(type, width, check) \
    template <> \
    __global__ void mul_mat_q<type, ggml_hip_stub_width(width, false), check>( \
        const char *, const int *, const int32_t *, const int32_t *, float *, float *, int, int, int, int, int, int, \
        int, int, int, int, int, int, int, int, int, int, int) { \
        NO_DEVICE_CODE; \
    } \
    template <> \
    __global__ void mul_mat_q_stream_k_fixup<type, ggml_hip_stub_width(width, true), check>( \
        const int32_t *, const int32_t *, float *, const float *, int, int, int, int, int, int, int, int, int) { \
        NO_DEVICE_CODE; \
    }
#include "quantised-each-tile.h"
