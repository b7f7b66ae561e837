// Read before a quantised-matmul instance, whose type GGML_HIP_MMQ_TYPE names. It gives trivial bodies to the tiles
// that are not in the chip's table and, on the host side, to all.
#pragma once

#include "ggml-cuda/mmq.cuh"

// A specialisation cannot be conditional, so one that must not apply is made for a type that does not exist.
#ifdef __HIP_DEVICE_COMPILE__
static constexpr __device__ ggml_type ggml_hip_unless_launched(int width, bool fallback, bool is_fixup) {
    const ggml_cuda_mmq_config config = ggml_cuda_mmq_get_config(GGML_HIP_MMQ_TYPE, width, fallback, GGML_PREC_Q8);
    const bool is_launched = config.type != GGML_TYPE_COUNT && (config.stream_k || !is_fixup);
    return is_launched ? GGML_TYPE_COUNT : GGML_HIP_MMQ_TYPE;
}
#else
#define ggml_hip_unless_launched(...) GGML_HIP_MMQ_TYPE
#endif

#define GGML_HIP_EMPTY_KERNELS(width, fallback) \
    template <> \
    __global__ void mul_mat_q<ggml_hip_unless_launched(width, fallback, false), width, fallback, GGML_PREC_Q8, false>( \
        const char *, const char *, const int *, const int32_t *, const int32_t *, float *, float *, const float *, \
        ggml_glu_op, float, uint3, int, int, int, int, int, uint3, uint3, int, int, int, uint3, uint3, int, int, int, \
        uint3) { \
        NO_DEVICE_CODE; \
    } \
    template <> \
    __global__ void \
    mul_mat_q_stream_k_fixup<ggml_hip_unless_launched(width, fallback, true), width, fallback, GGML_PREC_Q8>( \
        const int32_t *, const int32_t *, float *, float *, uint3, int, int, int, uint3, int, uint3, int, uint3) { \
        NO_DEVICE_CODE; \
    }
#include "each-mmq-tile.h"

// Only NVIDIA's chips multiply by 4-bit activations or fuse a gate into the product, so these are not even named.
#define GGML_HIP_NVIDIA_ONLY(fallback, precision, fused) \
    template <> \
    inline void mul_mat_q_switch_J<GGML_HIP_MMQ_TYPE, fallback, precision, fused>( \
        ggml_backend_cuda_context &, const mmq_args &, cudaStream_t) { \
        GGML_ABORT("no AMD chip has these kernels"); \
    }

GGML_HIP_NVIDIA_ONLY(false, GGML_PREC_Q4, false)
GGML_HIP_NVIDIA_ONLY(true, GGML_PREC_Q4, false)
GGML_HIP_NVIDIA_ONLY(false, GGML_PREC_Q8, true)
