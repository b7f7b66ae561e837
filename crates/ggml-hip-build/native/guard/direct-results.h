// Has the built-in BLAS store f16 products as f32, straight into the result. ggml asks that only of chips where the
// vendor's library does it quickly. Elsewhere it takes them as f16, which can overflow, and widens them in a second pass.
#pragma once

#include "../runtime/verdicts.h"
#include "ggml-cuda/common.cuh"

#include <string_view>

static bool ggml_hip_passes_for_rdna4(int cc, std::string_view caller) {
    const bool chooses_result = caller.find("cublas") != caller.npos;
    return GGML_CUDA_CC_IS_RDNA4(cc) ||
           (chooses_result && std::string_view(ggml_hip_report_blas(ggml_cuda_get_device())) == "builtin");
}

// RDNA4 is such a chip, and the functions that call BLAS ask for it for no other reason.
#undef GGML_CUDA_CC_IS_RDNA4
#define GGML_CUDA_CC_IS_RDNA4(cc) ggml_hip_passes_for_rdna4(cc, __func__)
