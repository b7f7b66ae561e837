// Read before the vector attention for keys of the type GGML_HIP_KEYS and values of the type GGML_HIP_VALUES.
#pragma once

#include "attention-without-parts.h"
// This comes second, so that ggml's shared header is read as it is.
#include "attention-without-bodies.h"

#ifdef __HIP_DEVICE_COMPILE__

// Two queries come here only with a quantised cache, for which the f16 kernels may stand in.
static constexpr bool ggml_hip_is_launched(int size, int queries, bool softcap) {
    const auto is_float = [](ggml_type type) { return type == GGML_TYPE_F16 || type == GGML_TYPE_BF16; };
    const bool takes_two = !is_float(GGML_HIP_KEYS) || !is_float(GGML_HIP_VALUES) ||
                           (GGML_HIP_KEYS == GGML_TYPE_F16 && GGML_HIP_VALUES == GGML_TYPE_F16);
    return (queries == 1 || takes_two) && (!softcap || ggml_hip_takes_softcap(size));
}

template <int, int, ggml_type, ggml_type, bool> static __global__ void flash_attn_ext_vec(GGML_HIP_ATTENTION_PARAMETERS);

#define GGML_HIP_STUB(size, queries, softcap) \
    template <> \
    __global__ void flash_attn_ext_vec<ggml_hip_stub_size(ggml_hip_is_launched(size, queries, softcap), size), queries, \
        GGML_HIP_KEYS, GGML_HIP_VALUES, softcap>(GGML_HIP_ATTENTION_PARAMETERS) { \
        NO_DEVICE_CODE; \
    }
#define X(size, queries) GGML_HIP_STUB(size, queries, false) GGML_HIP_STUB(size, queries, true)
X(64, 1) X(64, 2) X(128, 1) X(128, 2) X(256, 1) X(256, 2)
#undef X

#endif
