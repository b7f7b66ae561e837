// Repairs two of the ways in which ggml-cuda.cu handles memory.
#pragma once

#include "ggml-cuda/common.cuh"

// When the GPU is full, ggml waits for it and frees all idle scratch memory, though recorded graphs still point there.
// Nothing else in the file waits for the whole GPU, so that call tells the adapter to drop those graphs.
extern thread_local bool ggml_hip_scratch_was_freed;

static cudaError_t ggml_hip_wait_before_freeing() {
    ggml_hip_scratch_was_freed = true;
    return cudaDeviceSynchronize();
}
#undef cudaDeviceSynchronize
#define cudaDeviceSynchronize ggml_hip_wait_before_freeing

// ggml clears the padding of weights on the null stream, which none of its other streams waits for.
static cudaError_t ggml_hip_clear_now(void * start, int value, size_t size) {
    const cudaError_t status = cudaMemsetAsync(start, value, size, cudaStreamPerThread);
    return status == cudaSuccess ? cudaStreamSynchronize(cudaStreamPerThread) : status;
}
#undef cudaMemset
#define cudaMemset ggml_hip_clear_now
