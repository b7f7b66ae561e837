// Stands in for ggml's common.cuh when the probe tries a precompiled header.
#pragma once

#include <cmath>
#include <hip/hip_runtime.h>

// Like ggml's, it is instantiated only by a file that has read the precompiled header.
template <typename Number> static __device__ Number sine_of(Number value) {
    return sinf(value);
}
