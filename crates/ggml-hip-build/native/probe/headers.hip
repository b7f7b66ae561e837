// Compiled before the long build. These reach HIP's 16-bit types and the compiler's matrix built-ins.
#include "ggml-cuda/common.cuh"

#if __has_include("ggml-cuda/mma.cuh")
#include "ggml-cuda/mma.cuh"
#endif
