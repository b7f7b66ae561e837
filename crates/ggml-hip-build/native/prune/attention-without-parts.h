// Spares tile and vector attention the two kernels that add up the parts of matrix-unit attention.
#pragma once

#include "attention.h"

// ggml's launcher names the kernels for both ways of joining partial results, and only the matrix-unit kind uses these.
// A macro with arguments renames a kernel where it is defined and not where it is used, which leaves its name free for a
// null pointer. The launchers then differ, so they must not share a name that the linker would merge. The other way's
// kernel has to stay in the matrix-unit files: without it, the compiler inlines differently into their largest kernels.
#define launch_fattn launch_fattn_without_stream_k
template <int, int, int> static constexpr void (*flash_attn_stream_k_fixup_uniform)(GGML_HIP_UNIFORM_PARAMETERS) = nullptr;
template <int, int, int> static constexpr void (*flash_attn_stream_k_fixup_general)(GGML_HIP_GENERAL_PARAMETERS) = nullptr;
#define flash_attn_stream_k_fixup_uniform(...) unused_fixup_uniform(__VA_ARGS__)
#define flash_attn_stream_k_fixup_general(...) unused_fixup_general(__VA_ARGS__)

#include "ggml-cuda/fattn-common.cuh"
