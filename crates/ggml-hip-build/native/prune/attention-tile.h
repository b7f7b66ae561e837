// Read before the tile attention for keys of GGML_HIP_KEYS and values of GGML_HIP_VALUES.
#pragma once

#include "attention-without-parts.h"
// This comes second, so that ggml's shared header is read as it is.
#include "attention-without-bodies.h"

#ifdef __HIP_DEVICE_COMPILE__

// A tile's width is its queries times the heads that share it. A matrix unit takes the wide ones.
static constexpr bool ggml_hip_is_launched([[maybe_unused]] int width, [[maybe_unused]] int heads, bool softcap) {
    constexpr int size = GGML_HIP_KEYS;
#if defined(AMD_WMMA_AVAILABLE)
    // That needs aligned strides too. With others, attention-strides.h has each head take its own tile.
    const bool has_matrix_kernel = size != 40 && size != 72 && size <= 256;
    const bool is_taken = has_matrix_kernel && heads > 1 && width > (size <= 128 ? 8 : 16);
#elif defined(AMD_MFMA_AVAILABLE)
    const bool has_matrix_kernel = size != 40 && size != 72;
    const bool is_taken = has_matrix_kernel && size <= 128 && width > (size <= 64 ? 8 : 16);
#else
    const bool has_matrix_kernel = false, is_taken = false;
#endif
    return !is_taken && (!softcap || ggml_hip_takes_softcap(has_matrix_kernel ? size : GGML_HIP_VALUES));
}

template <int, int, int, int, bool> static __global__ void flash_attn_tile(GGML_HIP_ATTENTION_PARAMETERS);

#define GGML_HIP_STUB(width, heads, softcap) \
    template <> \
    __global__ void flash_attn_tile<ggml_hip_stub_size(ggml_hip_is_launched(width, heads, softcap), GGML_HIP_KEYS), \
        GGML_HIP_VALUES, width / heads, heads, softcap>(GGML_HIP_ATTENTION_PARAMETERS) { \
        NO_DEVICE_CODE; \
    }
#define X(width, heads) GGML_HIP_STUB(width, heads, false) GGML_HIP_STUB(width, heads, true)
X(2, 1) X(4, 1) X(8, 1) X(16, 1) X(32, 1) X(64, 1)
X(2, 2) X(4, 2) X(8, 2) X(16, 2) X(32, 2) X(64, 2)
X(4, 4) X(8, 4) X(16, 4) X(32, 4) X(64, 4)
X(8, 8) X(16, 8) X(32, 8) X(64, 8)
X(16, 16) X(32, 16)
X(32, 32)
#undef X

#endif
