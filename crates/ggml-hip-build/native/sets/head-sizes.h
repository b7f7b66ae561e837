// Read before each attention file, if the kernel set has only some head sizes. Those files instantiate one function
// for each size. A macro with arguments renames it where it is defined and not where it is used, so they instantiate
// these wrappers instead, which reach ggml's only for the heads of the set.
#pragma once

#include "ggml-cuda/common.cuh"
#include "ggml-hip-head-sizes.h"

#define GGML_HIP_UNPACK(...) __VA_ARGS__
#define GGML_HIP_WRAP(kind, group, parameters, ...) \
    template <int size, GGML_HIP_UNPACK parameters> \
    void upstream_##kind##_case(ggml_backend_cuda_context &, ggml_tensor *); \
    template <int size, GGML_HIP_UNPACK parameters> \
    void ggml_cuda_flash_attn_ext_##kind##_case(ggml_backend_cuda_context & context, ggml_tensor * result) { \
        if constexpr (GGML_HIP_HAS_HEAD_SIZE(size) && (GGML_HIP_HAS_GROUPS || group == 1)) { \
            upstream_##kind##_case<size, __VA_ARGS__>(context, result); \
        } else { \
            GGML_ABORT("this build has no attention for such heads: add fattn%d to GGML_HIP_KERNELS", size); \
        } \
    }

GGML_HIP_WRAP(mma_f16, heads, (int value_size, int queries, int heads), value_size, queries, heads)
GGML_HIP_WRAP(tile, 1, (int value_size), value_size)
GGML_HIP_WRAP(vec, 1, (ggml_type key_type, ggml_type value_type), key_type, value_type)
// Older trees have one vector kernel for each precision.
GGML_HIP_WRAP(vec_f16, 1, (ggml_type key_type, ggml_type value_type), key_type, value_type)
GGML_HIP_WRAP(vec_f32, 1, (ggml_type key_type, ggml_type value_type), key_type, value_type)

#if !GGML_HIP_HAS_GROUPS
// Tile attention picks the heads of a group within its case, and through this function.
template <int, int, int, bool> static void launch_fattn_tile_switch_ncols1(ggml_backend_cuda_context &, ggml_tensor *);
#define X(heads) \
    template <> void launch_fattn_tile_switch_ncols1<64, 64, heads, false>(ggml_backend_cuda_context &, ggml_tensor *) { \
        GGML_ABORT("this build has no attention for such heads: add fattn64 to GGML_HIP_KERNELS"); \
    }
X(2) X(4) X(8)
#undef X
#endif

#define ggml_cuda_flash_attn_ext_mma_f16_case(...) upstream_mma_f16_case(__VA_ARGS__)
#define ggml_cuda_flash_attn_ext_tile_case(...) upstream_tile_case(__VA_ARGS__)
#define ggml_cuda_flash_attn_ext_vec_case(...) upstream_vec_case(__VA_ARGS__)
#define ggml_cuda_flash_attn_ext_vec_f16_case(...) upstream_vec_f16_case(__VA_ARGS__)
#define ggml_cuda_flash_attn_ext_vec_f32_case(...) upstream_vec_f32_case(__VA_ARGS__)
