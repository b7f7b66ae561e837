// What the pruning of the three kinds of attention kernel shares.
#pragma once

// The parameters of the two kernels that add up the parts of matrix-unit attention.
#define GGML_HIP_UNIFORM_PARAMETERS float *, const float2 *, int, int, int, int, int, int, uint3, uint3, uint3
#define GGML_HIP_GENERAL_PARAMETERS float *, const float2 *, int, int, int, int, uint3, uint3, uint3, uint3

#define GGML_HIP_ATTENTION_PARAMETERS \
    const char *, const char *, const char *, const char *, const char *, const int *, float *, float2 *, float, \
        float, float, float, uint32_t, float, int32_t, uint3, int32_t, int32_t, int32_t, int32_t, int32_t, int32_t, \
        int32_t, int32_t, int32_t, int32_t, int32_t, int64_t, int32_t, int32_t, int64_t, int32_t, int32_t, int32_t, \
        int32_t, int32_t, int64_t

// The guard declines a soft cap for the other sizes.
static constexpr bool ggml_hip_takes_softcap([[maybe_unused]] int size) {
#ifdef GGML_HIP_OMITS_SOFTCAP
    return false;
#else
    return size == 128 || size == 256 || size == 512;
#endif
}
