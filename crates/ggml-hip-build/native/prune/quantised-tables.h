// Which tiles of a quantised product a chip launches, by ggml's own tables. It also makes mmq.cuh quicker to compile.
#pragma once

// ggml searches a table of 270 rows for every property of a tile, in constant expressions, which the compiler evaluates
// slowly. Its getters pass their parameters on, so they find this overload instead, which searches once for each tile.
// The attribute only makes it the better match. AMD's tables are the same for every precision.
struct ggml_cuda_mmq_config;
#define GGML_HIP_REMEMBERED_CONFIG \
    static constexpr __device__ ggml_cuda_mmq_config ggml_cuda_mmq_get_config( \
        ggml_type & type, int & width, bool & fallback, ggml_prec &) __attribute__((enable_if(true, "")))
GGML_HIP_REMEMBERED_CONFIG;

// Each tile picks its loader and its product from a list, and so instantiates those of all other types too. It finds
// these overloads for them instead, which have no body. If one were called after all, the link would fail.
#define GGML_HIP_UNUSED(is_unused, name, ...) \
    template <ggml_type type, int, bool> \
    __device__ void ggml_cuda_mmq_##name(__VA_ARGS__) __attribute__((enable_if(is_unused, "")));
#define X(name, own) GGML_HIP_UNUSED(type != GGML_TYPE_##own, load_tiles_##name, const char *, int *, int, int, int)
X(q1_0, Q1_0) X(q2_0, Q2_0) X(q4_0, Q4_0) X(q4_1, Q4_1) X(q5_0, Q5_0) X(q5_1, Q5_1) X(q8_0, Q8_0)
X(q2_K, Q2_K) X(q3_K, Q3_K) X(q4_K, Q4_K) X(q5_K, Q5_K) X(q6_K, Q6_K) X(mxfp4, MXFP4) X(nvfp4, NVFP4)
X(iq1_s, IQ1_S) X(iq2_xxs, IQ2_XXS) X(iq2_xs, IQ2_XS) X(iq2_s, IQ2_S) X(iq3_xxs, IQ3_XXS) X(iq3_s, IQ3_S)
X(iq4_xs, IQ4_XS) X(iq4_nl, IQ4_NL)
#undef X
#define X(is_unused, name) GGML_HIP_UNUSED(is_unused, vec_dot_##name, const int *, const int *, float *, int)
X(type != GGML_TYPE_Q2_K, q2_K_q8_1_mma) X(type != GGML_TYPE_Q6_K, q6_K_q8_1_mma)
#if defined(AMD_WMMA_AVAILABLE) || defined(AMD_MFMA_AVAILABLE)
X(true, q4_0_q8_1_dp4a) X(true, q4_1_q8_1_dp4a) X(true, q8_0_q8_1_dp4a) X(true, q8_1_q8_1_dp4a)
X(true, q8_0_16_q8_1_dp4a) X(true, q2_K_q8_1_dp4a) X(true, q3_K_q8_1_dp4a) X(true, q4_K_q8_1_dp4a)
X(true, q5_K_q8_1_dp4a) X(true, q6_K_q8_1_dp4a)
#endif
#undef X

#include "ggml-cuda/mmq.cuh"

#include <utility>

// Older trees have no parameter for the precision, and only the newest have no default for it.
#ifndef GGML_HIP_LAST_ARGUMENTS
#define GGML_HIP_LAST_ARGUMENTS fallback
#endif

static constexpr __device__ ggml_cuda_mmq_config ggml_hip_search(ggml_type type, int width, bool fallback) {
    return ggml_cuda_mmq_get_config(type, width, GGML_HIP_LAST_ARGUMENTS);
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

// On the CPU side a kernel is only a name, so none needs a body there.
static constexpr __device__ int ggml_hip_stub_width(ggml_type type, int width, bool fallback, bool is_fixup) {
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
    return ggml_hip_stub_size(is_launched, width);
}
