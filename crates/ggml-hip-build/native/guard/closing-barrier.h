// Repairs a kernel that writes its shared memory again while slower waves may still be reading it. Each barrier of the
// file gets a second one at the end of its block of statements, which is after those reads.
#pragma once

#include "ggml-cuda/common.cuh"

#ifndef GGML_HIP_NEEDS_CLOSING_BARRIER
#define GGML_HIP_NEEDS_CLOSING_BARRIER true
#endif

template <bool is_needed> struct ggml_hip_closing_barrier {};
template <> struct ggml_hip_closing_barrier<true> {
    __device__ ~ggml_hip_closing_barrier() { __syncthreads(); }
};

#define GGML_HIP_PASTE(start, end) start##end
#define GGML_HIP_BARRIER_NAME(line) GGML_HIP_PASTE(ggml_hip_barrier_, line)
#define __syncthreads() \
    __syncthreads(); \
    [[maybe_unused]] ggml_hip_closing_barrier<(GGML_HIP_NEEDS_CLOSING_BARRIER)> GGML_HIP_BARRIER_NAME(__LINE__)
