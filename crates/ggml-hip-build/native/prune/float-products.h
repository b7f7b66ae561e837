// Read before the float-matmul instances for the numbers of columns in GGML_HIP_COLUMNS. It gives trivial bodies to the
// kernels that ggml never picks. The other types and tile heights of a chip already have such bodies.
#pragma once

#include "float-stubs.h"
#include "ggml-cuda/mmf.cuh"

// No AMD chip takes fewer than 3 columns, and only CDNA takes f32, in its taller tiles. These are not even named.
#define GGML_HIP_UNNAMED(T, rows, columns, warps) \
    template <> \
    inline void mul_mat_f_switch_ids<T, rows, columns, warps>( \
        const T *, const float *, const int32_t *, float *, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, \
        int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, const dim3 &, \
        const dim3 &, int, cudaStream_t, const mmf_ids_data *) { \
        GGML_ABORT("no AMD chip has these kernels"); \
    }
#define GGML_HIP_EACH_WARP_COUNT(Y, ...) \
    Y(__VA_ARGS__, 1) Y(__VA_ARGS__, 2) Y(__VA_ARGS__, 3) Y(__VA_ARGS__, 4) \
    Y(__VA_ARGS__, 5) Y(__VA_ARGS__, 6) Y(__VA_ARGS__, 7) Y(__VA_ARGS__, 8)
#define GGML_HIP_16_BIT_TYPES(Y, ...) \
    GGML_HIP_EACH_WARP_COUNT(Y, half2, __VA_ARGS__) GGML_HIP_EACH_WARP_COUNT(Y, nv_bfloat162, __VA_ARGS__)
#define GGML_HIP_TALL_TILES(Y, columns) \
    GGML_HIP_16_BIT_TYPES(Y, MMF_ROWS_PER_BLOCK_CDNA, columns) \
    GGML_HIP_EACH_WARP_COUNT(Y, float, MMF_ROWS_PER_BLOCK_CDNA, columns)

#define X(columns) GGML_HIP_EACH_WARP_COUNT(GGML_HIP_UNNAMED, float, MMF_ROWS_PER_BLOCK, columns)
GGML_HIP_EACH_FILE(X, GGML_HIP_COLUMNS)
#undef X
#define X(columns) \
    GGML_HIP_16_BIT_TYPES(GGML_HIP_UNNAMED, MMF_ROWS_PER_BLOCK, columns) GGML_HIP_TALL_TILES(GGML_HIP_UNNAMED, columns)
X(1) X(2)
#undef X

#if defined(AMD_WMMA_AVAILABLE) || defined(AMD_MFMA_AVAILABLE)

// The vector kernels take the fewest columns. On RDNA3, more than 8 go to BLAS unless they choose experts.
static constexpr bool ggml_hip_is_launched(int columns, bool by_expert) {
#if defined(RDNA3_0)
    return by_expert ? columns > 8 : columns > 3 && columns <= 8;
#elif defined(RDNA)
    return columns > (by_expert ? 8 : 3);
#else
    return columns > (by_expert ? 8 : 2);
#endif
}

#ifdef AMD_WMMA_AVAILABLE
#define X(columns) GGML_HIP_16_BIT_TYPES(GGML_HIP_STUBS, MMF_ROWS_PER_BLOCK, columns)
#else
#define X(columns) GGML_HIP_TALL_TILES(GGML_HIP_STUBS, columns)
#endif
GGML_HIP_EACH_FILE(X, GGML_HIP_COLUMNS)
#undef X

#endif
