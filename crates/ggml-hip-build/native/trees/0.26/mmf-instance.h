// Read before the float-matmul instance for GGML_HIP_COLUMNS columns. Gives trivial bodies to the kernels that
// ggml's host code never picks. The other types and tile heights of a chip already have such bodies.
#pragma once

#include "ggml-cuda/mmf.cuh"

#define GGML_HIP_EACH_WARP_COUNT(X, ...) \
    X(__VA_ARGS__, 1) X(__VA_ARGS__, 2) X(__VA_ARGS__, 3) X(__VA_ARGS__, 4) \
    X(__VA_ARGS__, 5) X(__VA_ARGS__, 6) X(__VA_ARGS__, 7) X(__VA_ARGS__, 8)

#if defined(AMD_WMMA_AVAILABLE)
#define GGML_HIP_EACH_KERNEL(X) \
    GGML_HIP_EACH_WARP_COUNT(X, half2, MMF_ROWS_PER_BLOCK) \
    GGML_HIP_EACH_WARP_COUNT(X, nv_bfloat162, MMF_ROWS_PER_BLOCK)
#elif defined(AMD_MFMA_AVAILABLE)
#define GGML_HIP_EACH_KERNEL(X) \
    GGML_HIP_EACH_WARP_COUNT(X, float, MMF_ROWS_PER_BLOCK_CDNA) \
    GGML_HIP_EACH_WARP_COUNT(X, half2, MMF_ROWS_PER_BLOCK_CDNA) \
    GGML_HIP_EACH_WARP_COUNT(X, nv_bfloat162, MMF_ROWS_PER_BLOCK_CDNA)
#else
#define GGML_HIP_EACH_KERNEL(X)
#endif

// This kernel takes more than 16 columns, which always go in tiles of 16.
#if GGML_HIP_COLUMNS != 16
#define GGML_HIP_EMPTY_IDS_KERNEL(T, rows, warps) \
    template <> \
    __global__ void mul_mat_f_ids<T, rows, GGML_HIP_COLUMNS, warps>( \
        const T *, const float *, const int32_t *, const int32_t *, const int32_t *, float *, int, int, int, int, int, \
        int, int, int, int, int, int, int, int, int, uint3, uint3) { \
        NO_DEVICE_CODE; \
    }
GGML_HIP_EACH_KERNEL(GGML_HIP_EMPTY_IDS_KERNEL)
#endif

// On RDNA3, more than 8 columns go to BLAS unless they choose experts.
#if defined(RDNA3_0) && GGML_HIP_COLUMNS > 8
#define GGML_HIP_EMPTY_KERNEL(T, rows, warps) \
    template <> \
    __global__ void mul_mat_f<T, rows, GGML_HIP_COLUMNS, warps, false>( \
        const T *, const float *, const int32_t *, float *, int, int, int, int, int, int, int, int, int, int, int, \
        int, int, int, int, int) { \
        NO_DEVICE_CODE; \
    }
GGML_HIP_EACH_KERNEL(GGML_HIP_EMPTY_KERNEL)
#endif
