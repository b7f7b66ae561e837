// Read before mmf.cu, which in older trees holds the float products for all 16 numbers of columns. Only chips with
// WMMA have real kernels here, and this gives trivial bodies to those that ggml's CPU-side code never picks.
#pragma once

#include "float-stubs.h"
#include "ggml-cuda/mmf.cuh"

#ifdef AMD_WMMA_AVAILABLE

#define GGML_HIP_EACH_WARP_COUNT(X, ...) \
    X(__VA_ARGS__, 1) X(__VA_ARGS__, 2) X(__VA_ARGS__, 3) X(__VA_ARGS__, 4) \
    X(__VA_ARGS__, 5) X(__VA_ARGS__, 6) X(__VA_ARGS__, 7) X(__VA_ARGS__, 8)
#define GGML_HIP_EACH_KERNEL(X, columns) \
    GGML_HIP_EACH_WARP_COUNT(X, half2, MMF_ROWS_PER_BLOCK, columns) \
    GGML_HIP_EACH_WARP_COUNT(X, nv_bfloat162, MMF_ROWS_PER_BLOCK, columns)

// The vector kernels take the fewest columns. On RDNA3, more than 8 go to BLAS unless they choose experts. Those trees
// have no macro for that family without RDNA3.5.
static constexpr bool ggml_hip_is_launched(int columns, bool by_expert) {
#if defined(__gfx1100__) || defined(__gfx1101__) || defined(__gfx1102__) || defined(__gfx1103__)
    return by_expert || (columns > 3 && columns <= 8);
#else
    return by_expert || columns > 3;
#endif
}

#define X(columns) GGML_HIP_EACH_KERNEL(GGML_HIP_STUBS, columns)
X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16)
#undef X

#endif

// Only NVIDIA's chips multiply f32 in these kernels, so they are not even named.
#define X(columns) \
    template <> \
    inline void mul_mat_f_cuda<float, columns>( \
        const float *, const float *, const int32_t *, float *, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, \
        int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, \
        int64_t, cudaStream_t, const mmf_ids_data *) { \
        GGML_ABORT("no AMD chip has these kernels"); \
    }
X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16)
#undef X
