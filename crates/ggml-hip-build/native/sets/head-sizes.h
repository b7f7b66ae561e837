// Read before each attention file, if the kernel set has only some head sizes. Those files instantiate one function
// for each size. A macro with arguments renames it where it is defined and not where it is used, so they instantiate
// these wrappers instead, which reach ggml's only for the sizes of the set.
#pragma once

#include "ggml-cuda/common.cuh"
#include "ggml-hip-head-sizes.h"

#define GGML_HIP_UNPACK(...) __VA_ARGS__
#define GGML_HIP_WRAP(kind, parameters, ...) \
    template <int size, GGML_HIP_UNPACK parameters> \
    void upstream_##kind##_case(ggml_backend_cuda_context &, ggml_tensor *); \
    template <int size, GGML_HIP_UNPACK parameters> \
    void ggml_cuda_flash_attn_ext_##kind##_case(ggml_backend_cuda_context & context, ggml_tensor * result) { \
        if constexpr (GGML_HIP_HAS_HEAD_SIZE(size)) { \
            upstream_##kind##_case<size, __VA_ARGS__>(context, result); \
        } else { \
            GGML_ABORT("this build has no attention for such heads: add fattn%d to GGML_HIP_KERNELS", size); \
        } \
    }

GGML_HIP_WRAP(mma_f16, (int value_size, int queries, int heads), value_size, queries, heads)
GGML_HIP_WRAP(tile, (int value_size), value_size)
GGML_HIP_WRAP(vec, (ggml_type key_type, ggml_type value_type), key_type, value_type)
// Older trees have one vector kernel for each precision.
GGML_HIP_WRAP(vec_f16, (ggml_type key_type, ggml_type value_type), key_type, value_type)
GGML_HIP_WRAP(vec_f32, (ggml_type key_type, ggml_type value_type), key_type, value_type)

#define ggml_cuda_flash_attn_ext_mma_f16_case(...) upstream_mma_f16_case(__VA_ARGS__)
#define ggml_cuda_flash_attn_ext_tile_case(...) upstream_tile_case(__VA_ARGS__)
#define ggml_cuda_flash_attn_ext_vec_case(...) upstream_vec_case(__VA_ARGS__)
#define ggml_cuda_flash_attn_ext_vec_f16_case(...) upstream_vec_f16_case(__VA_ARGS__)
#define ggml_cuda_flash_attn_ext_vec_f32_case(...) upstream_vec_f32_case(__VA_ARGS__)
