// The stubs of the float products, whose kernels are the same in every listed tree. The header that uses them says in
// ggml_hip_is_launched which numbers of columns its tree picks.
#pragma once

#ifdef GGML_HIP_OMITS_EXPERTS
constexpr bool ggml_hip_has_experts = false;
#else
constexpr bool ggml_hip_has_experts = true;
#endif

#define GGML_HIP_STUB(T, rows, columns, warps, by_expert) \
    template <> \
    __global__ void mul_mat_f<T, rows, ggml_hip_stub_size((ggml_hip_has_experts || !by_expert) && ggml_hip_is_launched(columns, by_expert), columns), warps, by_expert>( \
        const T *, const float *, const int32_t *, float *, int, int, int, int, int, int, int, int, int, int, int, \
        int, int, int, int, int) { \
        NO_DEVICE_CODE; \
    }

// The last kernel takes more than 16 columns, which always go in tiles of 16.
#define GGML_HIP_STUBS(T, rows, columns, warps) \
    GGML_HIP_STUB(T, rows, columns, warps, false) \
    GGML_HIP_STUB(T, rows, columns, warps, true) \
    template <> \
    __global__ void mul_mat_f_ids<T, rows, ggml_hip_stub_size(ggml_hip_has_experts && columns == 16, columns), warps>( \
        const T *, const float *, const int32_t *, const int32_t *, const int32_t *, float *, int, int, int, int, int, \
        int, int, int, int, int, int, int, int, int, uint3, uint3) { \
        NO_DEVICE_CODE; \
    }
