// ggml-cuda.cu finds this in place of ggml's header, if the kernel set has no `mmf`.
#pragma once

#include "../../slower-ways.h"

#define ggml_cuda_should_use_mmf(type, cc, ...) (GGML_HIP_IS_PLAIN_PRODUCT && ggml_hip_would_take_mmf(src0, src1, cc))
#define ggml_cuda_mul_mat_f(context, weights, activations, experts, result) \
    ggml_hip_multiply_as_vectors(context, weights, activations, result)
