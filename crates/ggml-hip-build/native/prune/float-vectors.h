// Read before mmvf.cu. ggml fuses a product by expert only if it is for one token.
#pragma once

#ifdef __HIP_DEVICE_COMPILE__

#define GGML_HIP_PARAMETERS(T) \
    const T *, const float *, const int32_t *, ggml_cuda_mm_fusion_args_device, float *, int, uint3, int, int, int, \
        uint3, int, int, int, uint3, int, int, int, int

template <typename T, typename, int, int, bool, bool> static __global__ void mul_mat_vec_f(GGML_HIP_PARAMETERS(T));

#define GGML_HIP_STUB(T, Sum, threads) \
    template <> __global__ void mul_mat_vec_f<T, Sum, 1, threads, true, true>(GGML_HIP_PARAMETERS(T)) { \
        NO_DEVICE_CODE; \
    }
#define X(threads) \
    GGML_HIP_STUB(float, float, threads) GGML_HIP_STUB(half, half, threads) GGML_HIP_STUB(half, float, threads) \
    GGML_HIP_STUB(nv_bfloat16, float, threads)
X(32) X(64) X(96) X(128) X(160) X(192) X(224) X(256)
#undef X

#else

// On the CPU side a kernel is only a name. This hands its body to a template that nothing instantiates.
#define mul_mat_vec_f(...) \
    mul_mat_vec_f(__VA_ARGS__) {} \
    template <typename T, typename type_acc, int ncols_dst, int block_size, bool has_fusion, bool is_multi_token_id> \
    static __global__ void unused_body(__VA_ARGS__)

#endif
