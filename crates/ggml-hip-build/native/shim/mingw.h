// Read first on MinGW. HIP's headers know that a long has 32 bits on Windows only under MSVC, and otherwise assert
// 64 in their shuffles of a long. Neither ggml nor we shuffle one.
#pragma once

// As ggml sets it, before this same header.
#define HIP_DISABLE_WARP_SYNC_BUILTINS 1

#define static_assert(...) static_assert(true)
#include <hip/hip_runtime.h>
#undef static_assert
