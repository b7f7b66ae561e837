// Read before fattn.cu. In older trees only NVIDIA's chips take matrix-unit attention, so this keeps the file from
// naming any of its cases, and their files need not be compiled.
#pragma once

#include "ggml-cuda/common.cuh"

template <int, int, int>
static void ggml_cuda_flash_attn_ext_mma_f16_switch_ncols1(ggml_backend_cuda_context &, ggml_tensor *);

#define GGML_HIP_UNNAMED(...) \
    template <> void ggml_cuda_flash_attn_ext_mma_f16_switch_ncols1<__VA_ARGS__>(ggml_backend_cuda_context &, ggml_tensor *) { \
        GGML_ABORT("no AMD chip has these kernels"); \
    }
#define X(size) \
    GGML_HIP_UNNAMED(size, size, 1) GGML_HIP_UNNAMED(size, size, 2) GGML_HIP_UNNAMED(size, size, 4) GGML_HIP_UNNAMED(size, size, 8)
X(64) X(80) X(96) X(112) X(128) X(256)
#undef X
GGML_HIP_UNNAMED(576, 512, 16)
