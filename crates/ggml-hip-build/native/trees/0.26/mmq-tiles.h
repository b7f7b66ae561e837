// Which tiles of a quantised product a chip launches, by ggml's own tables.
#pragma once

#include "mmq-prelude.h"

#include <utility>

static constexpr __device__ ggml_cuda_mmq_config ggml_hip_search(ggml_type type, int width, bool fallback) {
    return ggml_cuda_mmq_get_config(type, width, fallback, GGML_PREC_Q8);
}

template <ggml_type, typename = std::make_integer_sequence<int, 32>> struct ggml_hip_tiles;
template <ggml_type type, int... tile> struct ggml_hip_tiles<type, std::integer_sequence<int, tile...>> {
    static constexpr ggml_cuda_mmq_config configs[] = {ggml_hip_search(type, tile / 2 * 8 + 8, tile % 2)...};
};

GGML_HIP_REMEMBERED_CONFIG {
#define X(known) \
    if (type == known && width > 0) { \
        return ggml_hip_tiles<known>::configs[(width - 8) / 8 * 2 + fallback]; \
    }
    GGML_HIP_EACH_FILE(X, GGML_HIP_MMQ_TYPE)
#undef X
    return ggml_hip_search(type, width, fallback);
}

// On the host side a kernel is only a name, so none needs a body there.
static constexpr __device__ int ggml_hip_unless_launched(ggml_type type, int width, bool fallback, bool is_fixup) {
    ggml_prec precision = GGML_PREC_Q8;
    const ggml_cuda_mmq_config config = ggml_cuda_mmq_get_config(type, width, fallback, precision);
    bool is_launched = config.type != GGML_TYPE_COUNT && (config.stream_k || !is_fixup);
#if !defined(__HIP_DEVICE_COMPILE__)
    is_launched = false;
#elif defined(AMD_WMMA_AVAILABLE)
    // ggml passes over a tile whose operands do not fit into a block's shared memory.
    const size_t weights = config.I * ggml_cuda_mmq_get_sram_stride(config.sram_layout) * sizeof(int);
    const size_t activations = GGML_PAD(width * sizeof(block_q8_1_mmq), config.nthreads * sizeof(int));
    is_launched &= weights + activations + width * sizeof(int) <= 64 * 1024;
#endif
    return ggml_hip_unless(is_launched, width);
}
