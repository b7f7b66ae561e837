// Read before fattn.cu.
#pragma once

#include "fattn.h"

#ifndef GGML_HIP_FIRST_PRUNING
// One more case is in an instance file without ggml's header saying so.
extern template void ggml_cuda_flash_attn_ext_mma_f16_case<576, 512, 2, 4>(ggml_backend_cuda_context &, ggml_tensor *);

// With this a constant, nothing names the instances for tiles of 8, which only NVIDIA's chips take.
#define turing_mma_available(cc) false
#endif
