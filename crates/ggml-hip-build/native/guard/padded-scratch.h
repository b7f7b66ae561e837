// Repairs mmq.cu. Its kernels load whole tiles of activations and of expert indices, and so read past the end of both
// scratch buffers when the last tile is not full.
#pragma once

#include "ggml-cuda/mmq.cuh"

template <typename T> struct ggml_hip_padded_scratch : ggml_cuda_pool_alloc<T> {
    // The widest tile has 128 columns, and its last load may take one more word for each of up to 1,024 threads.
    static constexpr size_t padding = 128 * sizeof(block_q8_1_mmq) + 1024 * sizeof(int);

    explicit ggml_hip_padded_scratch(ggml_cuda_pool & pool) : ggml_cuda_pool_alloc<T>(pool) {}
    ggml_hip_padded_scratch(ggml_cuda_pool & pool, size_t count) :
        ggml_cuda_pool_alloc<T>(pool, count + padding / sizeof(T)) {}
};
#define ggml_cuda_pool_alloc ggml_hip_padded_scratch
