// Read before the quantised-matmul instances for the weight types in GGML_HIP_MMQ_TYPE. ggml instantiates two kernels
// for each of 32 tile shapes, and each chip launches about ten. This gives trivial bodies to the rest.
#pragma once

#include "quantised-tables.h"

#define GGML_HIP_EMPTY_KERNELS(type, width, fallback) \
    template <> \
    __global__ void mul_mat_q<type, ggml_hip_stub_width(type, width, fallback, false), fallback>( \
        const char *, const int *, const int32_t *, const int32_t *, float *, float *, const float *, uint3, int, int, \
        int, int, int, uint3, uint3, int, int, int, uint3, uint3, int, int, int, uint3) { \
        NO_DEVICE_CODE; \
    } \
    template <> \
    __global__ void mul_mat_q_stream_k_fixup<type, ggml_hip_stub_width(type, width, fallback, true), fallback>( \
        const int32_t *, const int32_t *, float *, float *, uint3, int, int, int, uint3, int, uint3, int, uint3) { \
        NO_DEVICE_CODE; \
    }

// No AMD chip has these widths in its table, so their kernels are not even named.
#define GGML_HIP_RARE_TILE(type, width, fallback) \
    template <> \
    inline void launch_mul_mat_q<type, width, fallback>(ggml_backend_cuda_context &, const mmq_args &, cudaStream_t) { \
        GGML_ABORT("no AMD chip has tiles of this width"); \
    }
#include "quantised-each-tile.h"
