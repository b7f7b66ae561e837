// Read before the attention instance for GGML_HIP_COLUMNS queries times GGML_HIP_HEADS heads. In older trees only
// NVIDIA's chips use these kernels, so each case is defined here without any, and is then not instantiated.
#pragma once

#include "ggml-cuda/common.cuh"

template <int, int, int, int>
void ggml_cuda_flash_attn_ext_mma_f16_case(ggml_backend_cuda_context &, ggml_tensor *);

#pragma clang diagnostic ignored "-Winstantiation-after-specialization"
#define X(key_size, value_size) \
    template <> \
    void ggml_cuda_flash_attn_ext_mma_f16_case<key_size, value_size, GGML_HIP_COLUMNS, GGML_HIP_HEADS>( \
        ggml_backend_cuda_context &, ggml_tensor *) { \
        GGML_ABORT("no AMD chip has these kernels"); \
    }
X(64, 64) X(80, 80) X(96, 96) X(112, 112) X(128, 128) X(256, 256) X(576, 512)
#undef X
