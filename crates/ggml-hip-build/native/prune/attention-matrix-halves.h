// The longest attention instances are compiled as two jobs, so that they do not hold up a build on many cores. Read
// before such an instance, this takes some head sizes out of it. A second file, which is only this header, has them.
#pragma once

#include "ggml-cuda/common.cuh"

#ifdef GGML_HIP_SECOND_HALF

#include "ggml-cuda/fattn-mma-f16.cuh"

#define GGML_HIP_MOVE(size) DECL_FATTN_MMA_F16_CASE(size, size, GGML_HIP_COLUMNS, GGML_HIP_HEADS)

#else

template <int, int, int, int>
void ggml_cuda_flash_attn_ext_mma_f16_case(ggml_backend_cuda_context &, ggml_tensor *);

// What is declared as specialised is not instantiated, and keeps its name.
#pragma clang diagnostic ignored "-Winstantiation-after-specialization"
#define GGML_HIP_MOVE(size) \
    template <> \
    void ggml_cuda_flash_attn_ext_mma_f16_case<size, size, GGML_HIP_COLUMNS, GGML_HIP_HEADS>( \
        ggml_backend_cuda_context &, ggml_tensor *)

#endif

// About half of the work.
GGML_HIP_MOVE(64);
GGML_HIP_MOVE(80);
GGML_HIP_MOVE(96);
GGML_HIP_MOVE(256);
