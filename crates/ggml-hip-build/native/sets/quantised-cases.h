// Read before mmq.cu, which names an instance for every weight type. This lets it name only those of the kernel set.
#pragma once

#include "ggml-cuda/mmq.cuh"
#include "ggml-hip-kernel-set.h"

template <ggml_type type, auto... variant, typename... Arguments> static void ggml_hip_mmq_case(Arguments &&... arguments) {
    if constexpr (GGML_HIP_OMITS_TYPE(type)) {
        GGML_ABORT("this build has no kernel for such weights: add %s to GGML_HIP_KERNELS", ggml_type_name(type));
    } else {
        mul_mat_q_case<type, variant...>(arguments...);
    }
}
#define mul_mat_q_case ggml_hip_mmq_case
