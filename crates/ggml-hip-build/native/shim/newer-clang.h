// Read first by clang 23 and later, which no longer accept all that HIP's and ggml's headers rely on.
#pragma once

// HIP's 16-bit header calls functions that clang has stopped declaring. HIP declares them for other compilers.
#if __has_include(<hip/amd_detail/hip_fp16_math_fwd.h>)
#pragma push_macro("__CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__")
#undef __CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__
#include <hip/amd_detail/hip_fp16_math_fwd.h>
#pragma pop_macro("__CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__")
#endif

// Its bf16 header does the same.
extern "C" __attribute__((device, pure)) float __ocml_exp_f32(float), __ocml_exp2_f32(float), __ocml_exp10_f32(float),
    __ocml_log_f32(float), __ocml_log2_f32(float), __ocml_log10_f32(float);

// ggml calls this device function where the CPU side needs a value too. There, its own also gives 32.
#if __clang_major__ >= 24 && !defined(__HIP_DEVICE_COMPILE__)
[[maybe_unused]] static constexpr __attribute__((host)) int ggml_cuda_get_physical_warp_size() {
    return 32;
}
#endif

// ggml gives vectors of __bf16 to built-ins that take vectors of short, and clang has stopped converting them.
template <unsigned long bytes> using ggml_hip_shorts __attribute__((ext_vector_type(bytes / 2))) = short;
#define GGML_HIP_SHORTS(vector) __builtin_bit_cast(ggml_hip_shorts<sizeof(vector)>, vector)

#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(a, b, ...) \
    __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(GGML_HIP_SHORTS(a), GGML_HIP_SHORTS(b), __VA_ARGS__)
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(a, b, ...) \
    __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(GGML_HIP_SHORTS(a), GGML_HIP_SHORTS(b), __VA_ARGS__)
#define __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(a, b, ...) \
    __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(GGML_HIP_SHORTS(a), GGML_HIP_SHORTS(b), __VA_ARGS__)
#define __builtin_amdgcn_mfma_f32_16x16x8bf16(a, b, ...) \
    __builtin_amdgcn_mfma_f32_16x16x8bf16(GGML_HIP_SHORTS(a), GGML_HIP_SHORTS(b), __VA_ARGS__)
