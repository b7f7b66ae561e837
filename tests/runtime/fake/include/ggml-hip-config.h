// In place of the build's, for the tests that compile our sources themselves.
#pragma once

#define GGML_HIP_CHIP_FAMILIES "gfx1103=rdna3"
#define GGML_HIP_BUILT_TARGETS "gfx1103"
#define GGML_HIP_WITH_ROCBLAS 1
#define GGML_HIP_WITH_RCCL 1
#define GGML_HIP_COMPRESSED_BUNDLES 0
#ifndef GGML_HIP_RUNTIME_LOADING
#define GGML_HIP_RUNTIME_LOADING 1
#endif

extern "C" inline const char ggml_hip_toolchain_runtime[] = "";
