// Read before fattn.cu. One more case is in an instance file without ggml's header saying so.
#pragma once

#include "fattn.h"

#ifndef GGML_HIP_FIRST_PRUNING
extern template void ggml_cuda_flash_attn_ext_mma_f16_case<576, 512, 2, 4>(ggml_backend_cuda_context &, ggml_tensor *);
#endif
