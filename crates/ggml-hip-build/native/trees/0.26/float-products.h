// Read before the float-matmul instance for GGML_HIP_COLUMNS columns. The vector kernels take the fewest columns.
#pragma once

#include "mmf-instance.h"

#ifdef GGML_HIP_PRUNES_DEVICE_CODE

#define GGML_HIP_STUB(T, rows, warps, by_expert) \
    template <> \
    __global__ void mul_mat_f<T, rows, GGML_HIP_COLUMNS, warps, by_expert>( \
        const T *, const float *, const int32_t *, float *, int, int, int, int, int, int, int, int, int, int, int, \
        int, int, int, int, int) { \
        NO_DEVICE_CODE; \
    }

#if GGML_HIP_COLUMNS <= 8
#define X(...) GGML_HIP_STUB(__VA_ARGS__, true)
GGML_HIP_EACH_KERNEL(X)
#undef X
#endif

#if GGML_HIP_COLUMNS <= 2 || (defined(RDNA) && GGML_HIP_COLUMNS == 3)
#define X(...) GGML_HIP_STUB(__VA_ARGS__, false)
GGML_HIP_EACH_KERNEL(X)
#undef X
#endif

#endif
