// The headers of matrix-unit attention that can be precompiled. The kernel's own has no guard against a second reading.
#include "stubs.h"

#include "ggml-cuda/fattn-common.cuh"
#include "ggml-cuda/mma.cuh"
