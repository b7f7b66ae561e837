// Read before mmvq.cu. Only NVIDIA's GB10 takes the wider blocks that these types have for one column.
#pragma once

#include "mmvq.h"

#if defined(GGML_HIP_PRUNES_DEVICE_CODE) && defined(RDNA)

#define GGML_HIP_STUB(type, fused) \
    template <> __global__ void mul_mat_vec_q<GGML_TYPE_##type, 1, fused, false, true>(GGML_HIP_PARAMETERS) { \
        NO_DEVICE_CODE; \
    }
#define X(type) GGML_HIP_STUB(type, false) GGML_HIP_STUB(type, true)
X(Q4_0) X(Q4_1) X(Q5_0) X(Q5_1) X(Q8_0) X(Q4_K) X(Q5_K) X(Q6_K) X(IQ4_NL)
#undef X

#endif
