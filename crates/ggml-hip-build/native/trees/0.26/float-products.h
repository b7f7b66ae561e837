// Read before the float-matmul instances for the numbers of columns in GGML_HIP_COLUMNS. It gives trivial bodies to the
// kernels that ggml never picks. The other types and tile heights of a chip already have such bodies.
#pragma once

#if defined(GGML_HIP_FIRST_PRUNING)
#include "mmf-instance.h"
#elif defined(AMD_WMMA_AVAILABLE) || defined(AMD_MFMA_AVAILABLE)

#include "ggml-cuda/mmf.cuh"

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

#define GGML_HIP_STUB(T, rows, columns, warps, by_expert) \
    template <> \
    __global__ void mul_mat_f<T, rows, ggml_hip_unless(ggml_hip_is_launched(columns, by_expert), columns), warps, by_expert>( \
        const T *, const float *, const int32_t *, float *, int, int, int, int, int, int, int, int, int, int, int, \
        int, int, int, int, int) { \
        NO_DEVICE_CODE; \
    }

// The last kernel takes more than 16 columns, which always go in tiles of 16.
#define GGML_HIP_STUBS(T, rows, columns, warps) \
    GGML_HIP_STUB(T, rows, columns, warps, false) \
    GGML_HIP_STUB(T, rows, columns, warps, true) \
    template <> \
    __global__ void mul_mat_f_ids<T, rows, ggml_hip_unless(columns == 16, columns), warps>( \
        const T *, const float *, const int32_t *, const int32_t *, const int32_t *, float *, int, int, int, int, int, \
        int, int, int, int, int, int, int, int, int, uint3, uint3) { \
        NO_DEVICE_CODE; \
    }
#define GGML_HIP_EACH_WARP_COUNT(...) \
    GGML_HIP_STUBS(__VA_ARGS__, 1) GGML_HIP_STUBS(__VA_ARGS__, 2) GGML_HIP_STUBS(__VA_ARGS__, 3) \
    GGML_HIP_STUBS(__VA_ARGS__, 4) GGML_HIP_STUBS(__VA_ARGS__, 5) GGML_HIP_STUBS(__VA_ARGS__, 6) \
    GGML_HIP_STUBS(__VA_ARGS__, 7) GGML_HIP_STUBS(__VA_ARGS__, 8)
#define GGML_HIP_16_BIT_TYPES(...) \
    GGML_HIP_EACH_WARP_COUNT(half2, __VA_ARGS__) GGML_HIP_EACH_WARP_COUNT(nv_bfloat162, __VA_ARGS__)

#ifdef AMD_WMMA_AVAILABLE
#define X(columns) GGML_HIP_16_BIT_TYPES(MMF_ROWS_PER_BLOCK, columns)
#else
#define X(columns) \
    GGML_HIP_16_BIT_TYPES(MMF_ROWS_PER_BLOCK_CDNA, columns) \
    GGML_HIP_EACH_WARP_COUNT(float, MMF_ROWS_PER_BLOCK_CDNA, columns)
#endif
GGML_HIP_EACH_FILE(X, GGML_HIP_COLUMNS)
#undef X

#endif
