// Read before ggml-cuda.cu, if the kernel set has the float products of `mmf-dense`, and none by expert.
#pragma once

#include "ggml-cuda/mmf.cuh"
#include "slower-ways.h"

// A repair may have defined this, for the experts' sake alone.
#undef ggml_cuda_should_use_mmf
#define ggml_cuda_should_use_mmf(...) (GGML_HIP_IS_PLAIN_PRODUCT && ggml_cuda_should_use_mmf(__VA_ARGS__))
