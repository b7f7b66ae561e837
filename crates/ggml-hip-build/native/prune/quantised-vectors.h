// Read before mmvq.cu. RDNA never takes either of ggml's two further kernels for one column.
#pragma once

#ifdef RDNA

#define GGML_HIP_PARAMETERS \
    const void *, const void *, const int32_t *, ggml_cuda_mm_fusion_args_device, float *, uint32_t, uint3, uint32_t, \
        uint32_t, uint32_t, uint3, uint32_t, uint32_t, uint32_t, uint3, uint32_t, uint32_t, uint32_t, uint32_t

template <ggml_type, int, bool, bool, bool> static __global__ void mul_mat_vec_q(GGML_HIP_PARAMETERS);

#define GGML_HIP_STUB(type, ...) \
    template <> __global__ void mul_mat_vec_q<GGML_TYPE_##type, 1, __VA_ARGS__>(GGML_HIP_PARAMETERS) { \
        NO_DEVICE_CODE; \
    }

// One is for short rows.
#define X(type) GGML_HIP_STUB(type, false, true, false) GGML_HIP_STUB(type, true, true, false)
X(Q1_0) X(Q2_0) X(Q4_0) X(Q4_1) X(Q5_0) X(Q5_1) X(Q8_0) X(MXFP4) X(NVFP4) X(Q2_K) X(Q3_K) X(Q4_K) X(Q5_K) X(Q6_K)
X(IQ1_S) X(IQ1_M) X(IQ2_XXS) X(IQ2_XS) X(IQ2_S) X(IQ3_XXS) X(IQ3_S) X(IQ4_NL) X(IQ4_XS)
#undef X

// The other has wider blocks, for NVIDIA's GB10.
#define X(type) GGML_HIP_STUB(type, false, false, true) GGML_HIP_STUB(type, true, false, true)
X(Q4_0) X(Q4_1) X(Q5_0) X(Q5_1) X(Q8_0) X(Q4_K) X(Q5_K) X(Q6_K) X(IQ4_NL)
#undef X

#endif
