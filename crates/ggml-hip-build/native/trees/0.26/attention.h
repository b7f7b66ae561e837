// What the pruning of the three kinds of attention kernel shares.
#pragma once

#define GGML_HIP_ATTENTION_PARAMETERS \
    const char *, const char *, const char *, const char *, const char *, const int *, float *, float2 *, float, \
        float, float, float, uint32_t, float, int32_t, uint3, int32_t, int32_t, int32_t, int32_t, int32_t, int32_t, \
        int32_t, int32_t, int32_t, int32_t, int32_t, int64_t, int32_t, int32_t, int64_t, int32_t, int32_t, int32_t, \
        int32_t, int32_t, int64_t
#define GGML_HIP_UNIFORM_PARAMETERS float *, const float2 *, int, int, int, int, int, int, uint3, uint3, uint3
#define GGML_HIP_GENERAL_PARAMETERS float *, const float2 *, int, int, int, int, uint3, uint3, uint3, uint3

// The adapter declines a soft cap for the other sizes.
static constexpr bool ggml_hip_takes_softcap([[maybe_unused]] int size) {
#ifdef GGML_HIP_OMITS_SOFTCAP
    return false;
#else
    return size == 128 || size == 256 || size == 512;
#endif
}

// ggml's launcher names the kernels for both ways of joining partial results, and only the matrix-unit kind uses these.
// A macro with arguments renames a kernel where it is defined and not where it is used, which leaves its name free for a
// null pointer. The launchers then differ, so they must not share a name that the linker would merge. The other way's
// kernel has to stay in the matrix-unit files: without it, the compiler inlines differently into their largest kernels.
#if !defined(GGML_HIP_FIRST_PRUNING) && !defined(GGML_HIP_COLUMNS)
#define launch_fattn launch_fattn_without_stream_k
template <int, int, int> static constexpr void (*flash_attn_stream_k_fixup_uniform)(GGML_HIP_UNIFORM_PARAMETERS) = nullptr;
template <int, int, int> static constexpr void (*flash_attn_stream_k_fixup_general)(GGML_HIP_GENERAL_PARAMETERS) = nullptr;
#define flash_attn_stream_k_fixup_uniform(...) unused_fixup_uniform(__VA_ARGS__)
#define flash_attn_stream_k_fixup_general(...) unused_fixup_general(__VA_ARGS__)
#endif
