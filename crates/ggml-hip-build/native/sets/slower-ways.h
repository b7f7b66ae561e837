// What ggml-cuda.cu calls in place of the products that the kernel set leaves out. slices.h defines them.
#pragma once

#include "ggml-cuda/common.cuh"

#include <string_view>

bool ggml_hip_leaves_out(ggml_type weights);
bool ggml_hip_would_take_mmf(const ggml_tensor * weights, const ggml_tensor * activations, int cc);
void ggml_hip_multiply_in_slices(ggml_backend_cuda_context &, const ggml_tensor *, const ggml_tensor *, ggml_tensor *);
void ggml_hip_multiply_as_vectors(ggml_backend_cuda_context &, const ggml_tensor *, const ggml_tensor *, ggml_tensor *);

// ggml asks for a kernel in several functions, and only the one for a plain product is told yes. Experts then come to
// that function one by one, and nothing is fused.
#define GGML_HIP_IS_PLAIN_PRODUCT (std::string_view(__func__) == "ggml_cuda_mul_mat")
