// The same as quantised-products.h, for trees that also have products with 4-bit activations.
#pragma once

#include "quantised-products.h"

// Only NVIDIA's Blackwell multiplies by 4-bit activations, so these kernels are not even named.
#define GGML_HIP_NVIDIA_ONLY(type, fallback) \
    template <> \
    inline void mul_mat_q_switch_J<type, fallback, GGML_PREC_Q4>( \
        ggml_backend_cuda_context &, const mmq_args &, cudaStream_t) { \
        GGML_ABORT("no AMD chip has kernels for 4-bit activations"); \
    }
#define X(type) GGML_HIP_NVIDIA_ONLY(type, false) GGML_HIP_NVIDIA_ONLY(type, true)
GGML_HIP_EACH_FILE(X, GGML_HIP_MMQ_TYPE)
#undef X
