// Read before the host side of ggml's kernel files. Hundreds of launchers are instances of one template, and each
// would get its own copy of every launch stub and of a loop for each divisor. Calling them instead halves the
// compile time, and they are optimised as before.
#pragma once

#include "ggml-cuda/vendors/hip.h"

[[maybe_unused]] static __attribute__((noinline)) const uint3 init_fastdiv_values(uint64_t);

#include "ggml-cuda/common.cuh"

#undef __global__
#define __global__ __attribute__((global, noinline))
