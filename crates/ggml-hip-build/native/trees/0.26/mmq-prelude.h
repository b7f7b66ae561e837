// Reads mmq.cuh, whose tables take longer to parse than most files. It is precompiled for the files that need them.
#pragma once

#include "stubs.h"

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
