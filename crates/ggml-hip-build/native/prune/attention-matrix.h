// Read before the matrix-unit attention for GGML_HIP_COLUMNS queries times GGML_HIP_HEADS heads.
#pragma once

#include "attention.h"

#ifdef __HIP_DEVICE_COMPILE__

static constexpr bool ggml_hip_is_launched([[maybe_unused]] int size, bool softcap = false) {
    [[maybe_unused]] const int width = GGML_HIP_COLUMNS * GGML_HIP_HEADS;
#if defined(AMD_WMMA_AVAILABLE)
    const bool is_chosen = GGML_HIP_HEADS > 1 && size <= 256 && width >= (size <= 128 ? 16 : 32);
#elif defined(AMD_MFMA_AVAILABLE)
    const bool is_chosen = size <= 256 ? width >= 16 : width == 32;
#else
    const bool is_chosen = false;
#endif
    return is_chosen && (!softcap || ggml_hip_takes_softcap(size));
}

template <int, int, int, int, bool, bool, bool>
static __global__ void flash_attn_ext_f16(GGML_HIP_ATTENTION_PARAMETERS);

#define GGML_HIP_STUB(keys, values, softcap) \
    template <> \
    __global__ void flash_attn_ext_f16<ggml_hip_stub_size(ggml_hip_is_launched(keys, softcap), keys), values, \
        GGML_HIP_COLUMNS, GGML_HIP_HEADS, softcap, keys == 576, false>(GGML_HIP_ATTENTION_PARAMETERS) { \
        NO_DEVICE_CODE; \
    }
#define X(keys, values) GGML_HIP_STUB(keys, values, false) GGML_HIP_STUB(keys, values, true)
#if GGML_HIP_HEADS <= 8
X(64, 64) X(80, 80) X(96, 96) X(112, 112) X(128, 128) X(256, 256) X(512, 512)
#endif
X(192, 128) X(320, 256) X(576, 512)
#undef X

// These two add up the parts of a result. They know only the size of the values, whose own attention is launched
// wherever that for longer keys is.
template <int, int, int> static __global__ void flash_attn_stream_k_fixup_uniform(GGML_HIP_UNIFORM_PARAMETERS);
template <int, int, int> static __global__ void flash_attn_stream_k_fixup_general(GGML_HIP_GENERAL_PARAMETERS);

#define GGML_HIP_FIXUP_STUB(kind, size, parameters) \
    template <> \
    __global__ void flash_attn_stream_k_fixup_##kind<ggml_hip_stub_size(ggml_hip_is_launched(size), size), \
        GGML_HIP_COLUMNS, GGML_HIP_HEADS>(parameters) { \
        NO_DEVICE_CODE; \
    }
#define X(size) \
    GGML_HIP_FIXUP_STUB(uniform, size, GGML_HIP_UNIFORM_PARAMETERS) \
    GGML_HIP_FIXUP_STUB(general, size, GGML_HIP_GENERAL_PARAMETERS)
X(64) X(80) X(96) X(112) X(128) X(256) X(512)
#undef X

#endif
