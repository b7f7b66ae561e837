// Repairs the choice of a kernel for experts with float weights. ggml makes it for waves of 32 lanes, so on CDNA it
// takes rows that are no multiple of what a wave of 64 reads at once.
#pragma once

#include "ggml-cuda/mmf.cuh"

// A kernel set without these kernels has already replaced the choice.
#ifndef ggml_cuda_should_use_mmf
#define ggml_cuda_should_use_mmf(type, cc, lanes, ...) \
    ggml_cuda_should_use_mmf(type, cc, ggml_cuda_info().devices[ggml_cuda_get_device()].warp_size, __VA_ARGS__)
#endif
