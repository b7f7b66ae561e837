// Read before a quantised-matmul instance, whose type GGML_HIP_MMQ_TYPE names. ggml instantiates two kernels
// for each of 32 tile shapes, and each chip launches about ten. This gives trivial bodies to the rest and, on the
// host side, where a kernel is only a name, to all. ggml's own tables decide which, and no symbol changes.
#pragma once

#include "ggml-cuda/mmq.cuh"

// A specialisation cannot be conditional, so one that must not apply is made for a type that does not exist.
#ifdef __HIP_DEVICE_COMPILE__
static constexpr __device__ ggml_type ggml_hip_unless_launched(int width, bool fallback, bool is_fixup) {
    const ggml_cuda_mmq_config config = ggml_cuda_mmq_get_config(GGML_HIP_MMQ_TYPE, width, fallback);
    const bool is_launched = config.type != GGML_TYPE_COUNT && (config.stream_k || !is_fixup);
    return is_launched ? GGML_TYPE_COUNT : GGML_HIP_MMQ_TYPE;
}
#else
#define ggml_hip_unless_launched(...) GGML_HIP_MMQ_TYPE
#endif

#define GGML_HIP_EMPTY_KERNELS(width, fallback) \
    template <> \
    __global__ void mul_mat_q<ggml_hip_unless_launched(width, fallback, false), width, fallback>( \
        const char *, const int *, const int32_t *, const int32_t *, float *, float *, const float *, uint3, int, int, \
        int, int, int, uint3, uint3, int, int, int, uint3, uint3, int, int, int, uint3) { \
        NO_DEVICE_CODE; \
    } \
    template <> \
    __global__ void mul_mat_q_stream_k_fixup<ggml_hip_unless_launched(width, fallback, true), width, fallback>( \
        const int32_t *, const int32_t *, float *, float *, uint3, int, int, int, uint3, int, uint3, int, uint3) { \
        NO_DEVICE_CODE; \
    }
#define GGML_HIP_WIDTH(width) GGML_HIP_EMPTY_KERNELS(width, false) GGML_HIP_EMPTY_KERNELS(width, true)
#define GGML_HIP_FOUR_WIDTHS(first) \
    GGML_HIP_WIDTH(first) GGML_HIP_WIDTH(first + 8) GGML_HIP_WIDTH(first + 16) GGML_HIP_WIDTH(first + 24)

GGML_HIP_FOUR_WIDTHS(8)
GGML_HIP_FOUR_WIDTHS(40)
GGML_HIP_FOUR_WIDTHS(72)
GGML_HIP_FOUR_WIDTHS(104)

// Only NVIDIA's Blackwell multiplies by 4-bit activations, so these kernels are not even named.
#define GGML_HIP_NO_4_BIT_ACTIVATIONS(fallback) \
    template <> \
    inline void mul_mat_q_switch_J<GGML_HIP_MMQ_TYPE, fallback, GGML_PREC_Q4>( \
        ggml_backend_cuda_context &, const mmq_args &, cudaStream_t) { \
        GGML_ABORT("no AMD chip has kernels for 4-bit activations"); \
    }

GGML_HIP_NO_4_BIT_ACTIVATIONS(false)
GGML_HIP_NO_4_BIT_ACTIVATIONS(true)
