// Read before the quantised-matmul instances for the weight types in GGML_HIP_MMQ_TYPE. ggml instantiates two kernels
// for each of 32 tile shapes, and each chip launches about ten. This gives trivial bodies to the rest.
#pragma once

#ifdef GGML_HIP_FIRST_PRUNING
#include "mmq-instance.h"
#else

#include "mmq-tiles.h"

#define GGML_HIP_EMPTY_KERNELS(type, width, fallback) \
    template <> \
    __global__ void mul_mat_q<type, ggml_hip_unless_launched(type, width, fallback, false), fallback>( \
        const char *, const int *, const int32_t *, const int32_t *, float *, float *, const float *, uint3, int, int, \
        int, int, int, uint3, uint3, int, int, int, uint3, uint3, int, int, int, uint3) { \
        NO_DEVICE_CODE; \
    } \
    template <> \
    __global__ void mul_mat_q_stream_k_fixup<type, ggml_hip_unless_launched(type, width, fallback, true), fallback>( \
        const int32_t *, const int32_t *, float *, float *, uint3, int, int, int, uint3, int, uint3, int, uint3) { \
        NO_DEVICE_CODE; \
    }

// No AMD chip has these widths in its table, so their kernels are not even named.
#define GGML_HIP_RARE_TILE(type, width, fallback) \
    template <> \
    inline void launch_mul_mat_q<type, width, fallback>(ggml_backend_cuda_context &, const mmq_args &, cudaStream_t) { \
        GGML_ABORT("no AMD chip has tiles of this width"); \
    }
#include "each-mmq-tile.h"

// Only NVIDIA's Blackwell multiplies by 4-bit activations, so neither are these.
#define GGML_HIP_NVIDIA_ONLY(type, fallback) \
    template <> \
    inline void mul_mat_q_switch_J<type, fallback, GGML_PREC_Q4>( \
        ggml_backend_cuda_context &, const mmq_args &, cudaStream_t) { \
        GGML_ABORT("no AMD chip has kernels for 4-bit activations"); \
    }
#define X(type) GGML_HIP_NVIDIA_ONLY(type, false) GGML_HIP_NVIDIA_ONLY(type, true)
GGML_HIP_EACH_FILE(X, GGML_HIP_MMQ_TYPE)
#undef X

#endif
