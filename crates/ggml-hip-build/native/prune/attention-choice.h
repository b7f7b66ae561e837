// Read before fattn.cu, which chooses among the attention kernels.
#pragma once

template <int, int, int, int>
void ggml_cuda_flash_attn_ext_mma_f16_case(ggml_backend_cuda_context &, ggml_tensor *);

// ggml's header does not say that the instance files have these cases, so fattn.cu would compile a second copy of their
// kernels, which the linker never lets it use.
#define X(...) extern template void ggml_cuda_flash_attn_ext_mma_f16_case<__VA_ARGS__>(ggml_backend_cuda_context &, ggml_tensor *);
X(192, 128, 1, 8) X(192, 128, 2, 8) X(192, 128, 4, 8) X(192, 128, 8, 8)
X(192, 128, 1, 16) X(192, 128, 2, 16) X(192, 128, 4, 16) X(576, 512, 2, 4)
#undef X

// Only NVIDIA's chips take tiles of 8. With this a constant, nothing names those instances, and they need no compiling.
#define turing_mma_available(cc) false
