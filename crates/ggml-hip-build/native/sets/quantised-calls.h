// Read before ggml-cuda.cu, if the kernel set lacks the quantised products of some weight types.
#pragma once

#include "ggml-cuda/mmq.cuh"
#include "slower-ways.h"

#define ggml_cuda_should_use_mmq(type, ...) \
    (ggml_hip_leaves_out(type) ? GGML_HIP_IS_PLAIN_PRODUCT : ggml_cuda_should_use_mmq(type, __VA_ARGS__))

template <typename... Fusion>
static void ggml_hip_mul_mat_q(ggml_backend_cuda_context & context, const ggml_tensor * weights,
                               const ggml_tensor * activations, const ggml_tensor * experts, ggml_tensor * result,
                               Fusion... fusion) {
    if (!ggml_hip_leaves_out(weights->type)) {
        return ggml_cuda_mul_mat_q(context, weights, activations, experts, result, fusion...);
    }
    GGML_ASSERT(!experts && sizeof...(fusion) == 0);
    ggml_hip_multiply_in_slices(context, weights, activations, result);
}
#define ggml_cuda_mul_mat_q ggml_hip_mul_mat_q
