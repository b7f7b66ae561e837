// Read before the quantised-matmul instances for the weight types in GGML_HIP_MMQ_TYPE. It gives trivial bodies to the
// tiles that the chip never launches, in trees whose kernel can also apply a gate.
#pragma once

#define GGML_HIP_LAST_ARGUMENTS fallback, GGML_PREC_Q8
#include "quantised-tables.h"

#define GGML_HIP_EMPTY_KERNELS(type, width, fallback) \
    template <> \
    __global__ void mul_mat_q<type, ggml_hip_stub_width(type, width, fallback, false), fallback, GGML_PREC_Q8, false>( \
        const char *, const char *, const int *, const int32_t *, const int32_t *, float *, float *, const float *, \
        ggml_glu_op, float, uint3, int, int, int, int, int, uint3, uint3, int, int, int, uint3, uint3, int, int, int, \
        uint3) { \
        NO_DEVICE_CODE; \
    } \
    template <> \
    __global__ void \
    mul_mat_q_stream_k_fixup<type, ggml_hip_stub_width(type, width, fallback, true), fallback, GGML_PREC_Q8>( \
        const int32_t *, const int32_t *, float *, float *, uint3, int, int, int, uint3, int, uint3, int, uint3) { \
        NO_DEVICE_CODE; \
    }
#include "quantised-each-tile.h"

// Only NVIDIA's chips multiply by 4-bit activations or fuse a gate into the product, so these are not even named.
#define GGML_HIP_NVIDIA_ONLY(type, fallback, precision, fused) \
    template <> \
    inline void mul_mat_q_switch_J<type, fallback, precision, fused>( \
        ggml_backend_cuda_context &, const mmq_args &, cudaStream_t) { \
        GGML_ABORT("no AMD chip has these kernels"); \
    }
#define X(type) \
    GGML_HIP_NVIDIA_ONLY(type, false, GGML_PREC_Q4, false) GGML_HIP_NVIDIA_ONLY(type, true, GGML_PREC_Q4, false) \
    GGML_HIP_NVIDIA_ONLY(type, false, GGML_PREC_Q8, true)
GGML_HIP_EACH_FILE(X, GGML_HIP_MMQ_TYPE)
#undef X
