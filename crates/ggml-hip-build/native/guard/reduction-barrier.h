// Repairs the kernels that reduce a block twice through the same shared memory, with no barrier in between.
#pragma once

#include "ggml-cuda/common.cuh"

template <auto method, auto... size, typename T> static __device__ T ggml_hip_block_reduce(T value, T * shared) {
    value = block_reduce<method, size...>(value, shared);
    __syncthreads();
    return value;
}
#define block_reduce ggml_hip_block_reduce
