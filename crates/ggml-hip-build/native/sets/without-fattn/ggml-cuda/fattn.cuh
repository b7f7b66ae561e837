// ggml-cuda.cu finds this in place of ggml's header, if the kernel set has no attention.
#pragma once

#include "ggml-cuda/common.cuh"

static bool ggml_cuda_flash_attn_ext_supported(int, const ggml_tensor *) {
    return false;
}

static size_t ggml_cuda_flash_attn_ext_get_alloc_size(int, const ggml_tensor * result) {
    return ggml_nbytes(result);
}

// Reached only by a caller that ignores ggml_backend_supports_op.
static void ggml_cuda_flash_attn_ext(ggml_backend_cuda_context &, ggml_tensor *) {
    GGML_ABORT("this build has no kernel for an op that it reports as unsupported: add fattn to GGML_HIP_KERNELS");
}
