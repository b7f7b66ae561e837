// Read before each pruning header. A kernel that is never launched must still exist, as the CPU-side code names it, and
// this makes it a single trap: ggml's own message would compile all of printf into every file.
#pragma once

#include "ggml-cuda/common.cuh"

#ifdef __HIP_DEVICE_COMPILE__
#undef NO_DEVICE_CODE
#define NO_DEVICE_CODE __builtin_trap()
#endif

// A stub is an explicit specialisation of ggml's kernel, and C++ has no way to make one conditional. So every candidate
// gets a stub, and this gives the size that it is for: the kernel's own if the chip never launches it, and otherwise the
// negative size, which nothing names, so that ggml's real kernel stays.
static constexpr int ggml_hip_stub_size(bool is_launched, int size) {
    return is_launched ? -size : size;
}

// In a joined unit, the define that tells an instance from the others is a list, with a value for each of its files.
#define GGML_HIP_EACH_FILE(X, ...) GGML_HIP_UP_TO_6(X, __VA_ARGS__)
#define GGML_HIP_UP_TO_6(X, first, ...) X(first) __VA_OPT__(GGML_HIP_UP_TO_5(X, __VA_ARGS__))
#define GGML_HIP_UP_TO_5(X, first, ...) X(first) __VA_OPT__(GGML_HIP_UP_TO_4(X, __VA_ARGS__))
#define GGML_HIP_UP_TO_4(X, first, ...) X(first) __VA_OPT__(GGML_HIP_UP_TO_3(X, __VA_ARGS__))
#define GGML_HIP_UP_TO_3(X, first, ...) X(first) __VA_OPT__(GGML_HIP_UP_TO_2(X, __VA_ARGS__))
#define GGML_HIP_UP_TO_2(X, first, ...) X(first) __VA_OPT__(X(__VA_ARGS__))
