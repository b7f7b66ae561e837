// Read before the attention instance for GGML_HIP_COLUMNS queries times GGML_HIP_HEADS heads. With WMMA, ggml gives
// a head size above 128 to these kernels only if that product is above 16.
#pragma once

#include "ggml-cuda/common.cuh"

#if defined(AMD_WMMA_AVAILABLE) && GGML_HIP_COLUMNS * GGML_HIP_HEADS == 16

#define GGML_HIP_PARAMETERS \
    const char *, const char *, const char *, const char *, const char *, const int *, float *, float2 *, float, \
        float, float, float, uint32_t, float, int32_t, uint3, int32_t, int32_t, int32_t, int32_t, int32_t, int32_t, \
        int32_t, int32_t, int32_t, int32_t, int32_t, int64_t, int32_t, int32_t, int64_t, int32_t, int32_t, int32_t, \
        int32_t, int32_t, int64_t

// ggml's header cannot be read twice.
template <int, int, int, int, bool, bool, bool>
static __global__ void flash_attn_ext_f16(GGML_HIP_PARAMETERS);

#define GGML_HIP_EMPTY_KERNEL(key_size, value_size, softcap) \
    template <> \
    __global__ void flash_attn_ext_f16<key_size, value_size, GGML_HIP_COLUMNS, GGML_HIP_HEADS, softcap, false, false>( \
        GGML_HIP_PARAMETERS) { \
        NO_DEVICE_CODE; \
    }

#if GGML_HIP_HEADS >= 2 && GGML_HIP_HEADS <= 8
GGML_HIP_EMPTY_KERNEL(256, 256, false)
GGML_HIP_EMPTY_KERNEL(256, 256, true)
#endif
#if GGML_HIP_HEADS >= 8
GGML_HIP_EMPTY_KERNEL(192, 128, false)
#endif

#endif
