// Read before fattn.cu. ggml's header does not say that the instance files have these cases, so this file would
// compile a second copy of their kernels, which the linker never lets it use.
#pragma once

#include "ggml-cuda/common.cuh"

template <int, int, int, int>
void ggml_cuda_flash_attn_ext_mma_f16_case(ggml_backend_cuda_context &, ggml_tensor *);

#define GGML_HIP_ELSEWHERE(columns, heads) \
    extern template void ggml_cuda_flash_attn_ext_mma_f16_case<192, 128, columns, heads>( \
        ggml_backend_cuda_context &, ggml_tensor *);

GGML_HIP_ELSEWHERE(1, 8)
GGML_HIP_ELSEWHERE(2, 8)
GGML_HIP_ELSEWHERE(4, 8)
GGML_HIP_ELSEWHERE(8, 8)
GGML_HIP_ELSEWHERE(1, 16)
GGML_HIP_ELSEWHERE(2, 16)
GGML_HIP_ELSEWHERE(4, 16)
